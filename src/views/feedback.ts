import { oneLine, threeDigits } from '../system/text.ts';
import type { AddressResult } from '../workflows/feedback/address/address.ts';
import type { FeedbackResult } from '../workflows/feedback/conduct.ts';
import type { FetchResult } from '../workflows/feedback/fetch.ts';
import type { LeftOut } from '../workflows/feedback/job.ts';
import type { Counts, IssueReport } from '../workflows/feedback/report.ts';
import { saidLines } from './own-words.ts';

export const ISSUES_UNKNOWN = 'Review Issues: unknown — fetch did not complete.';

export function fetchView({ runId, round, reused, folder, issues, leftOut }: FetchResult): string {
  return [
    'Fetch complete',
    '',
    'Result:',
    `  Run: ${runId} reached Fetched`,
    `  Round: ${threeDigits(round)}`,
    `  Review Issues: ${issues.length || 'none'}`,
    `  Artifacts: ${reused ? 'reused existing matching Round' : 'created new Round'}`,
    ...leftOutLines(leftOut).map((line) => `  ${line}`),
    '',
    'Files:',
    `  ${folder}/round.md`,
    ...issues.map(({ path }) => `  ${path}`),
    '',
    'No side effects:',
    '  No agent was started, nothing was committed or pushed, and nothing changed on GitHub.',
  ].join('\n');
}

export function feedbackView({ issues, counts, outcome, rounds, said, held, leftOut }: FeedbackResult): string {
  if (!counts) return ISSUES_UNKNOWN;
  return [
    ...issues.flatMap(issueLines),
    ...said.flatMap((words) => saidLines(words)),
    ...leftOutLines(leftOut),
    `This Run (${outcome} after ${rounds} Round(s)): ${countsText(counts.run)}.`,
    `Pull Request cumulative: ${countsText(counts.cumulative)}.`,
    ...(held ? [`Held patch: ${held}`] : []),
  ].join('\n');
}

export function addressView(result: AddressResult): string {
  if ('skipped' in result) return `Skipped: ${oneLine(result.skipped)}.`;
  const ending = result.outcome === 'Clean' ? 'Done' : result.outcome === 'CleanUnverified' ? 'Unverified' : 'Failed';
  return `${feedbackView(result)}\n${ending}: ${oneLine(result.reason ?? result.outcome, 1000)}.`;
}

export function feedbackDocument(command: string, result: FeedbackResult | AddressResult): object {
  const schema = `roundfix/${command}/v1`;
  if ('skipped' in result) return { schema, outcome: 'Skipped', reason: result.skipped };
  const { error: _error, details, counts, ...rest } = result;
  return { schema, ...rest, counts: counts ?? null, evidence: details?.evidence_state };
}

function issueLines({ number, status, title, reason, notes }: IssueReport): string[] {
  const why = reason ? ` — reason: ${oneLine(reason)}` : '';
  return [
    `issue ${threeDigits(number)} ${status} — ${oneLine(title)}${why}`,
    ...notes.map((note) => `  note: ${oneLine(note)}`),
  ];
}

function leftOutLines(leftOut: readonly LeftOut[]): string[] {
  const authors = leftOut.map(({ author }) => oneLine(author));
  const tally = [...new Set(authors)].map((name) => `${name} (${authors.filter((one) => one === name).length})`);
  return authors.length === 0
    ? []
    : [`Left out: ${authors.length} open finding(s) by ${tally.join(', ')}; --source all takes them.`];
}

function countsText({ resolved, invalid, duplicated, failed, unresolved }: Counts): string {
  return `${resolved} resolved, ${invalid} invalid, ${duplicated} duplicated, ${failed} failed, ${unresolved} unresolved`;
}
