import { attempt } from '../../engine/attempt.ts';
import type { RunEnding } from '../../engine/halt.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { Run } from '../../engine/run.ts';
import type { Settlement, WorkItem } from '../../engine/work-item.ts';
import { readCommit, trailerOf, trailerValues } from '../../git/commits.ts';
import { treeOf } from '../../git/trees.ts';
import { type FixRules, fixItem, recordFix } from './fix-item.ts';
import type { Panel } from './panel.ts';
import type { ReviewReport } from './report.ts';
import { isRequestKey, REQUEST_TRAILER, type Request, requestId, requestItem, requestKey } from './request-item.ts';
import { endingOfReview } from './review.ts';
import { ROUND_TRAILER, type Subject } from './subject.ts';

/** What became of the implementation, or of one round's fix. */
export interface ChangeReport {
  key: string;
  status: Settlement['status'];
  label?: string;
  reason?: string;
  why: string;
  commit?: string;
  keptAt?: string;
  /** The output of the check that failed. */
  log?: string;
  said?: string;
  contest?: Settlement['contest'];
}

/** What the loop has done so far. It is filled in as it goes, so that a Run which is cut short still reports it. */
export interface LoopProgress {
  implementation?: ChangeReport;
  rounds: { round: number; review: ReviewReport; fix?: ChangeReport }[];
}

export interface Loop {
  run: Run;
  panel: Panel;
  change: Omit<Subject, 'head' | 'tree'>;
  rules(): FixRules;
  progress: LoopProgress;
  beforeReview?(): void;
}

/** Implements the request, unless the branch already holds it. Returns an ending only where that failed. */
export async function implementRequest(
  { run, change, rules, progress }: Loop,
  request: Request,
): Promise<RunEnding | undefined> {
  const done = await trailerValues(run.project.repository, `${change.base}..${run.landing.tip}`, REQUEST_TRAILER);
  if (done.includes(requestId(request))) return undefined;
  const item = requestItem(run, request, rules());
  // Until something has landed, any other request here is an earlier wording of this one.
  const former = done.length === 0 && !request.after ? run.kept.items.filter(isRequestKey) : [];
  run.kept.inherit(requestKey(request), former);
  progress.implementation = changeReport(item, await attempt(run, item));
  if (progress.implementation.status === 'failed') return endingOfFailure(progress.implementation);
  await releaseWork(
    run,
    former.filter((key) => key !== requestKey(request)),
  );
  return undefined;
}

/** Review, fix, review again. The last round only reviews, so that no fix lands unseen. */
export async function reviewUntilApproved(loop: Loop): Promise<RunEnding> {
  const { run, panel, change, rules, progress } = loop;
  const { objects } = run.project.repository;
  const limit = run.config.review.max_rounds;
  for (;;) {
    loop.beforeReview?.();
    const tip = await readCommit(objects, run.landing.tip);
    const fixedRound = Number(trailerOf(tip.message, ROUND_TRAILER)) || 0;
    const fixed = fixedRound > 0 && tip.parents[0] ? await treeOf(objects, tip.parents[0]) : undefined;
    const subject = { ...change, head: tip.id, tree: tip.tree };
    const reviewed = await panel.review(subject, fixedRound + 1, fixed);
    const { report } = reviewed;
    // Someone who has seen the loop give up, and starts it again, is asking for more rounds.
    const again = fixedRound + 1 >= limit && report.reused && progress.rounds.length === 0;
    const entry: LoopProgress['rounds'][number] = { round: again ? 1 : fixedRound + 1, review: report };
    progress.rounds.push(entry);
    const ending = endingOfReview(report);
    if (report.outcome !== 'findings') return ending;
    if (entry.round >= limit)
      return { ...ending, outcome: 'MaxRoundsReached', reason: `${ending.reason} after ${entry.round} round(s)` };

    const item = fixItem(run, subject, entry.round, reviewed, rules());
    const settlement = await attempt(run, item);
    entry.fix = changeReport(item, settlement);
    if (settlement.status === 'failed') return endingOfFailure(entry.fix);
    recordFix(reviewed, settlement.candidate);
  }
}

function changeReport({ id, key = id }: WorkItem, settlement: Settlement): ChangeReport {
  const { status, said, contest } = settlement;
  if (status === 'completed') {
    const { label, why } = settlement.verdict;
    return { key, status, label, why, commit: settlement.commit, said, contest };
  }
  const { reason, why, evidence } = settlement.objection;
  return { key, status, reason, why, keptAt: settlement.keptAt, log: evidence?.[0]?.log, said, contest };
}

function endingOfFailure({ why }: ChangeReport): RunEnding {
  return { outcome: 'Unresolved', reason: why, next: 'Run the same command again to continue from the kept work.' };
}
