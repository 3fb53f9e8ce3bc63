import { oneLine } from '../system/text.ts';
import { findingLine } from '../workflows/review/findings.ts';
import type { FixResult } from '../workflows/review/fix.ts';
import type { ChangeReport } from '../workflows/review/fix-loop.ts';
import type { ReviewReport } from '../workflows/review/report.ts';
import type { ReviewResult } from '../workflows/review/review.ts';
import { contestLines } from './contest.ts';
import { saidLines } from './own-words.ts';

const VERDICTS = { approved: 'approved', 'not-approved': 'not approved', none: 'no verdict' };

export function reviewView(report: ReviewReport): string {
  return [...reviewLines(report), outcomeLine(report)].join('\n');
}

export function reviewDocument({
  findings,
  next: _shownOnStderr,
  ...report
}: ReviewReport & Partial<ReviewResult>): object {
  return {
    schema: 'roundfix/review/v1',
    ...report,
    provider: report.reviewers.map(({ reviewer }) => reviewer).join(',') || 'none',
    findings: findings.map((finding) => `- ${findingLine(finding)}`).join('\n') || undefined,
    findingItems: findings,
  };
}

export function fixView({ implementation, rounds, outcome, reason }: FixResult): string {
  const last = rounds.at(-1)?.review;
  return [
    ...(implementation ? changeLines('implementation', implementation) : []),
    ...roundLines(rounds),
    outcome === 'Clean' && last ? outcomeLine(last) : oneLine(`${outcome}: ${reason}`, 2000),
  ].join('\n');
}

export function fixDocument({ error: _shownOnStderr, rounds, ...result }: FixResult): object {
  return { schema: 'roundfix/review-fix/v1', ...result, rounds: roundDocuments(rounds) };
}

export function roundDocuments(rounds: FixResult['rounds']): object[] {
  return rounds.map(({ review, ...round }) => ({ ...round, review: reviewDocument(review) }));
}

export function roundLines(rounds: FixResult['rounds']): string[] {
  return rounds.flatMap(({ round, review, fix }) => [
    `Round ${round}`,
    ...[...reviewLines(review), ...(fix ? changeLines('fix', fix) : [])].map((line) => `  ${line}`),
  ]);
}

function reviewLines({ reviewers, findings }: ReviewReport): string[] {
  return [
    ...reviewers.map(({ reviewer, verdict, why, reused }) =>
      oneLine(`${reviewer}: ${VERDICTS[verdict]}${why ? `: ${why}` : ''}${reused ? ' (reused)' : ''}`, 1000),
    ),
    ...findings.map((finding) => {
      const about = [finding.reviewers.join(', '), finding.disposition].filter(Boolean).join('; ');
      return `${finding.id} ${findingLine(finding)} (${about})`;
    }),
  ];
}

function outcomeLine({ outcome, reviewers, findings, folder, answerPath }: ReviewReport): string {
  const open = findings.filter((finding) => finding.open).length;
  switch (outcome) {
    case 'reviewed':
      return `APPROVED by ${reviewers.length} reviewer(s).`;
    case 'findings':
      return `NOT APPROVED: ${open} open finding(s), stored in ${folder}`;
    case 'findings-dismissed':
      return 'Every finding has been dismissed.';
    case 'blocked':
      return `No verdict could be had. The answers are in ${answerPath}`;
    case 'omitted':
      return 'No review: pre_pr_review.provider is none.';
  }
}

export function changeLines(what: string, change: ChangeReport): string[] {
  const { status, commit, label, reason, why, keptAt, log, said, contest } = change;
  const landed = `${what} ${commit ? `landed as ${commit.slice(0, 12)}` : 'accepted'}: ${label}: ${why}`;
  const failed = `${what} failed: ${reason}: ${why}${keptAt ? `; work kept at ${keptAt}` : ''}`;
  const details = [...(log && !why.includes(log) ? [`diagnostics: ${log}`] : []), ...contestLines(contest)];
  return [
    oneLine(status === 'completed' ? landed : failed, 4000),
    ...details.map((line) => `  ${oneLine(line, 2000)}`),
    ...saidLines(said),
  ];
}
