import { type Discussion, readDiscussion } from '../../github/discussion.ts';
import { type Collected, collectFindings, type Selection } from '../../github/findings/collect.ts';
import type { PullRequestFinding } from '../../github/findings/finding.ts';
import { digest } from '../../system/digest.ts';
import type { Job, Tracked } from './job.ts';
import { OutcomeMarkers } from './outcome-markers.ts';

const REOPENED = 'Roundfix answered and resolved this thread before, and a person reopened it.';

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
  const isAnswered = (tracked: Tracked): boolean => hasAnswer(job, tracked) || markers.closes(tracked.key);
  for (const finding of collected.findings) {
    const tracked = track(job, markers, finding);
    result[isAnswered(tracked) ? 'answered' : 'open'].push(tracked);
  }
  job.leftOut = collected.passedOver
    .filter((finding) => finding.thread || !isAnswered(track(job, markers, finding)))
    .map(({ author, title, url }) => ({ author, title, url }));
  job.live = new Set(result.open.map(({ finding }) => finding.sourceRef));
  for (const text of remarksOn(collected)) job.noteOnce(text);
  return result;
}

export function keyOf({ sourceRef, revision = '' }: PullRequestFinding): string {
  return digest(`${sourceRef}\0${revision}`);
}

/** Each time that a person reopens a thread which we resolved, it is a new question with a new key. */
function track(job: Job, markers: OutcomeMarkers, finding: PullRequestFinding): Tracked {
  const key = keyOf(finding);
  if (finding.thread?.isResolved === false && wasResolved(job, markers, key)) {
    const comment = finding.comment.endsWith(REOPENED) ? finding.comment : `${finding.comment}\n\n${REOPENED}`;
    return track(job, markers, { ...finding, comment, revision: `${finding.revision ?? ''}+reopened` });
  }
  const issue = job.store.newest(finding.sourceRef);
  return { finding, key, issue: issue?.revision === finding.revision ? issue : undefined };
}

/** GitHub keeps no record of it. A thread that was answered on another machine was resolved, unless that said not. */
function wasResolved({ ledger }: Job, markers: OutcomeMarkers, key: string): boolean {
  const { closed, replied } = ledger.get(key);
  return closed === true || (!replied && markers.closes(key) && !markers.leftOpen(key));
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
