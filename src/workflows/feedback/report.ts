import { type IssueStatus, isTerminal, type ReviewIssue } from '../../documents/review-issue.ts';
import type { RunEnding } from '../../engine/halt.ts';
import { readRunState } from '../../journal/run-state.ts';
import type { RoundfixError } from '../../system/errors.ts';
import type { Assigned, Job, LeftOut } from './job.ts';

export interface IssueReport {
  number: number;
  status: IssueStatus;
  title: string;
  severity: string;
  file: string;
  line: number;
  url: string;
  path: string;
  reason?: string;
  /** The judged commit that fixes it. While the issue is only `valid`, that is not pushed. */
  commit?: string;
  label?: string;
  notes: string[];
}

export type Counts = Record<'resolved' | 'invalid' | 'duplicated' | 'failed' | 'unresolved', number>;

export interface Ending extends RunEnding {
  /** What cut the Run short. */
  error?: RoundfixError;
}

export interface FeedbackReport extends Ending {
  pr: number;
  head: string;
  rounds: number;
  issues: IssueReport[];
  /** Missing where no fetch was complete. */
  counts?: { run: Counts; cumulative: Counts };
  leftOut: LeftOut[];
  pushed: string[];
  held?: string;
  /** What the agent said of each Batch. */
  said: string[];
}

export function issueReport(job: Job, { key, issue, finding }: Assigned): IssueReport {
  const { number, status, title, severity, file, line, terminalReason: reason } = issue;
  const fix = status === 'resolved' || status === 'valid' ? job.ledger.get(key).fix : undefined;
  const notes = [
    ...(fix && fix.label !== 'VERIFIED' ? [`${fix.label}: ${fix.why}`] : []),
    ...(job.handled.get(key)?.notes ?? []),
  ];
  const where = { file, line, url: finding.url, path: job.store.shown(issue.path) };
  return { number, status, title, severity, ...where, reason, commit: fix?.commit, label: fix?.label, notes };
}

export function reportOn(job: Job, ending: Ending): FeedbackReport {
  const { target, store, live, head, rounds, pushed, held } = job;
  const handled = [...job.handled.values()];
  const run = count(handled.map(({ issue }) => issue));
  run.duplicated += job.duplicates;
  // Neither an older copy nor a finding that its reviewer withdrew is waiting for anything.
  const counts = (issue: ReviewIssue): boolean =>
    isTerminal(issue) || (store.newest(issue.sourceRef) === issue && live?.has(issue.sourceRef) === true);
  const cumulative = count(store.rounds.flatMap(({ issues }) => issues.filter(counts)));
  return {
    ...ending,
    details: { ...ending.details, review_issues_known: live !== undefined },
    pr: target.pull.number,
    head,
    rounds,
    issues: handled.map((one) => issueReport(job, one)),
    counts: live && { run, cumulative },
    leftOut: job.leftOut,
    pushed,
    held,
    said: wordsIn(job.run),
  };
}

export function wordsIn({ project, id }: Job['run']): string[] {
  return [
    ...new Set([...readRunState(project.stateDir, id).items.values()].flatMap(({ settled }) => settled?.said ?? [])),
  ];
}

function count(issues: readonly ReviewIssue[]): Counts {
  const counts = { resolved: 0, invalid: 0, duplicated: 0, failed: 0, unresolved: 0 };
  for (const { status } of issues) counts[status === 'pending' || status === 'valid' ? 'unresolved' : status]++;
  return counts;
}
