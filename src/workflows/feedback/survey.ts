import { join } from 'node:path';
import { issueFileName } from '../../documents/review-issue.ts';
import type { Round } from '../../documents/round.ts';
import { type Discussion, readDiscussion } from '../../github/discussion.ts';
import { type Collected, collectFindings, type Selection } from '../../github/findings/collect.ts';
import type { Finding } from '../../github/findings/finding.ts';
import { sha256 } from '../../system/digest.ts';
import type { Assigned, Job, Tracked } from './job.ts';
import { OutcomeMarkers } from './outcome-markers.ts';

/** One reading of a pull request's feedback. */
export interface Survey extends Collected {
  discussion: Discussion;
  /** Findings that need an answer. */
  open: Tracked[];
  /** Findings that have one, of which GitHub may not have been told yet. */
  answered: Tracked[];
}

/** Reads GitHub, and writes nothing. */
export async function survey(job: Job, selection: Selection, known?: Discussion): Promise<Survey> {
  const { api, pull, members } = job.target;
  const discussion = known ?? (await readDiscussion(api, pull.number));
  const collected = await collectFindings(discussion, selection, members);
  const markers = new OutcomeMarkers(discussion);
  const result: Survey = { ...collected, discussion, open: [], answered: [] };
  for (const finding of collected.findings) {
    const tracked = track(job, finding);
    const isAnswered = hasAnswer(job, tracked) || markers.closes(tracked.key);
    result[isAnswered ? 'answered' : 'open'].push(tracked);
  }
  job.live = new Set(result.open.map(({ finding }) => finding.sourceRef));
  for (const text of remarksOn(collected)) job.noteOnce(text);
  return result;
}

export function track({ ledger, store }: Job, found: Finding): Tracked {
  const keyOf = ({ sourceRef, revision = '' }: Finding): string => sha256(`${sourceRef}\0${revision}`).slice(0, 16);
  let finding = found;
  // Each time that a person reopens a thread which we resolved, it is a new question.
  while (ledger.get(keyOf(finding)).closed) finding = { ...finding, revision: `${finding.revision ?? ''}+reopened` };
  const issue = store.newest(finding.sourceRef);
  return { finding, key: keyOf(finding), issue: issue?.revision === finding.revision ? issue : undefined };
}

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

/** A thread is never told of a fix for which there is no commit, so a bare `resolved` does not settle one. */
function hasAnswer({ ledger }: Job, { finding, key, issue }: Tracked): boolean {
  if (issue?.status === 'resolved') return !finding.thread || ledger.get(key).fix !== undefined;
  return issue?.status === 'invalid' || (issue?.status === 'duplicated' && !finding.thread);
}

function remarksOn({ doubts, unknown, left }: Collected): string[] {
  const counts: [number, string][] = [
    [left.nitpicks, 'nitpick(s) left out; review_source.include_nitpicks takes them'],
    [left.outsiders, 'comment(s) left out: their authors have no write permission'],
    [left.rejected, 'comment(s) left out: they read as instructions to the agent'],
  ];
  return [
    ...doubts.map(({ text }) => `warning: ${text}`),
    ...[...unknown].map((why) => `warning: a reply was left out: ${why}`),
    ...counts.filter(([count]) => count > 0).map((parts) => parts.join(' ')),
  ];
}
