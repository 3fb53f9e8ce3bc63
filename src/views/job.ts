import { oneLine } from '../system/text.ts';
import type { JobResult } from '../workflows/do/do.ts';
import { spendLine } from './figures.ts';
import { saidLines } from './own-words.ts';
import { pathFrom } from './patch.ts';
import { changeLines, roundDocuments, roundLines } from './review.ts';

export function jobView(result: JobResult, cwd: string): string {
  const { job, changes, rounds, spend, patch, pullRequest } = result;
  const what = (index: number): string => (job.followUps.length > changes.length - 1 - index ? 'change' : 'work');
  return [
    oneLine(`${job.id} ${stateOf(result)} — ${job.title}`),
    ...[
      ...changes.flatMap((change, index) =>
        change.reason === 'blocked'
          ? saidLines(change.said, '')
          : changeLines(what(index), { ...change, commit: patch ? undefined : change.commit, keptAt: undefined }),
      ),
      ...roundLines(rounds),
    ].map((line) => `  ${line}`),
    ...outcomeLines(result),
    ...(patch ? [`Held patch: ${pathFrom(cwd, patch)}`] : []),
    ...(pullRequest ? [`Pull request: ${oneLine(pullRequest)}`] : []),
    ...(spend?.turns ? [spendLine(spend)] : []),
  ].join('\n');
}

export function jobDocument(result: JobResult): object {
  const { job, runId, outcome, reason = null, next, changes, rounds, spend, patch = null, pullRequest = null } = result;
  const { label = null, commit = null, said = null } = changes.at(-1) ?? {};
  return {
    schema: 'roundfix/do/v1',
    ...{ id: job.id, state: stateOf(result), title: job.title, runId, outcome, reason },
    ...{ branch: job.branch ?? null, label, commit: patch ? null : commit, summary: said, patch, pullRequest, next },
    changes,
    rounds: roundDocuments(rounds),
    spend,
  };
}

function stateOf({ outcome, isQuestion, job }: JobResult): string {
  if (outcome === 'Clean') return job.branch === undefined ? 'held' : 'landed';
  return isQuestion ? 'question' : outcome === 'Stopped' ? 'stopped' : 'failed';
}

/** A change that failed has already said why. */
function outcomeLines({ job, outcome, reason, changes, rounds, integrateWith }: JobResult): string[] {
  if (outcome === 'Clean') return job.branch === undefined ? [] : [`Branch: ${oneLine(job.branch)}`];
  if ([changes.at(-1), rounds.at(-1)?.fix].some((change) => change?.status === 'failed')) return [];
  return [oneLine(`${outcome}: ${reason}${integrateWith ? `; integrate with ${integrateWith}` : ''}`, 2000)];
}
