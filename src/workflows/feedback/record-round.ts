import { join } from 'node:path';
import { issueFileName } from '../../documents/review-issue.ts';
import type { Round } from '../../documents/round.ts';
import type { Assigned, Job, Tracked } from './job.ts';

/** Writes the open findings as a Round, unless the newest Round holds just those. */
export function recordRound(
  job: Job,
  source: string,
  open: readonly Tracked[],
  number?: number,
): { round: Round; reused: boolean; assigned: Assigned[] } {
  const { store, head } = job;
  const findings = open.map(({ finding }) => finding);
  const matching = number === undefined ? store.matching(source, head, findings) : undefined;
  const next = number ?? store.nextNumber;
  const numbers = new Map(findings.map(({ sourceRef }, index) => [sourceRef, index + 1]));
  const drafts = findings.map((finding) => {
    const earlier = numbers.get(finding.repeats?.sourceRef ?? '');
    if (earlier) return { ...finding, duplicateOf: store.shown(join(store.folderOf(next), issueFileName(earlier))) };
    return finding.repeats
      ? { ...finding, comment: `${finding.comment}\n\nRaised before: <${finding.repeats.url}>` }
      : finding;
  });
  const round = matching ?? store.write(source, head, drafts, next);
  const issues = new Map(round.issues.map((issue) => [issue.sourceRef, issue]));
  const assigned = open.flatMap((tracked) => {
    const issue = issues.get(tracked.finding.sourceRef);
    return issue ? { ...tracked, issue } : [];
  });
  return { round, reused: matching !== undefined, assigned };
}

/** With nothing open, no Round is written. */
export function assign(job: Job, source: string, open: readonly Tracked[]): Assigned[] {
  return open.length === 0 ? [] : recordRound(job, source, open).assigned;
}
