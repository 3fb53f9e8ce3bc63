import { issueFileName, type ReviewIssue, readDecision } from '../../documents/review-issue.ts';
import { saveDecision } from '../../documents/round.ts';
import type { Run } from '../../engine/run.ts';
import type { Candidate, WorkItem } from '../../engine/work-item.ts';
import type { Checks } from '../../gate/request.ts';
import { digest } from '../../system/digest.ts';
import { fence, oneLine, someOf } from '../../system/text.ts';
import { HANDOUT_FOLDER } from '../../workspace/workspace.ts';
import { findingLine } from './findings.ts';
import type { Reviewed } from './panel.ts';
import { purposeOf } from './prompts.ts';
import { ROUND_TRAILER, type Subject } from './subject.ts';

export interface FixRules {
  checks: Checks;
  acceptTestChanges?: boolean;
}

/** A round's open findings as work for the engine. */
export function fixItem(run: Run, subject: Subject, round: number, reviewed: Reviewed, rules: FixRules): WorkItem {
  const open = reviewed.report.findings.filter((finding) => finding.open);
  const handouts = Object.fromEntries(openIssues(reviewed).map(({ number, text }) => [issueFileName(number), text]));
  const files = Object.keys(handouts).map((name) => `${HANDOUT_FOLDER}/${name}`);
  const findings = open.map((finding) => `${finding.id} ${findingLine(finding)}`).join('\n');
  return {
    id: `round-${round}`,
    key: `fix-${digest(findings + subject.tree, 7)}`,
    name: `round-${round}-fix`,
    title: `Fix ${someOf(open.map(({ id }) => id))} of round ${round}`,
    kind: 'batch',
    role: 'fix',
    category: 'review',
    files,
    handouts,
    prompt: async () =>
      run.rules.render('review-fix', {
        purpose: await purposeOf(run, subject),
        checks: listChecks(rules),
        findings: fence(findings),
        files: files.map((file) => `- \`${file}\``).join('\n'),
      }),
    checks: rules.checks,
    policy: { tampering: 'standard', permitted: rules.acceptTestChanges || open.map(({ file }) => file) },
    commit: () => ({
      subject: `fix: address the findings of review round ${round}`,
      body: open.map((finding) => `- ${oneLine(findingLine(finding), 300)}`).join('\n'),
      trailers: { [ROUND_TRAILER]: String(round) },
    }),
  };
}

/** Writes into each Review Issue what was done about it, which is what the reviewers are told next. */
export function recordFix(reviewed: Reviewed, { proposal, changes }: Candidate): void {
  const paths = changes.map(({ path }) => path);
  for (const issue of openIssues(reviewed)) {
    const { status, terminalReason, triage } = readDecision(proposal.handouts[issueFileName(issue.number)] ?? '');
    const said = triage && triage !== issue.triage ? triage : `- Notes: ${oneLine(proposal.answer.slice(-1000), 1000)}`;
    const touched = paths.includes(issue.file) || !issue.file ? '' : `, and not ${issue.file}`;
    saveDecision(issue, {
      status: status === 'pending' ? 'valid' : status,
      terminalReason,
      triage: `- Changed: ${someOf(paths, 10)}${touched}\n${said}`,
    });
  }
}

function openIssues({ report, stored }: Reviewed): ReviewIssue[] {
  return stored.round.issues.filter(({ number }) => report.findings[number - 1]?.open);
}

export function listChecks({ checks }: FixRules): string {
  const commands = [...(checks.others ?? []).flatMap((check) => check.commands), checks.repository ?? []].flat();
  return fence([...new Set(commands)].join('\n') || '# this repository has no check', 'sh');
}
