import { isTerminal } from '../../documents/review-issue.ts';
import type { RunInvocation } from '../../engine/run.ts';
import type { Source } from '../../github/findings/collect.ts';
import { RoundfixError } from '../../system/errors.ts';
import { conductJob, type FeedbackResult, unfinished } from './conduct.ts';
import { fixIssues } from './fix-issues.ts';
import { holdFixes, pushFixes } from './hand-over.ts';
import type { Assigned, Job, Tracked } from './job.ts';
import { publish } from './publish.ts';
import { assign } from './record-round.ts';
import type { Ending } from './report.ts';
import { planResolve, type ResolvePlan, type ResolveRequest } from './resolve-plan.ts';
import { requestReview } from './review-request.ts';
import { RoundStore, sourcesOf } from './round-store.ts';
import { survey } from './survey.ts';
import { findSource } from './target.ts';

/** One Round: fetches what is open, has it fixed or answered, pushes, and tells each thread. */
export async function resolveFeedback(
  invocation: RunInvocation,
  request: ResolveRequest & { round?: number },
): Promise<FeedbackResult> {
  const plan = await planResolve('resolve', invocation, request);
  const { round } = request;
  if (round !== undefined && !new RoundStore(plan.target, plan.roots).rounds.some((one) => one.round === round)) {
    const hint = `Run \`roundfix fetch --pr ${request.pr}\`, or leave out --round.`;
    throw new RoundfixError('preflight', `pull request #${request.pr} has no Round ${round}`, { hint });
  }
  return conductJob(plan, invocation, async (job) => {
    const sources = request.source === undefined ? sourcesInUse(job, plan.source) : [plan.source];
    const { open, answered, discussion } = await survey(job, {
      sources,
      nitpicks: plan.config.review_source.include_nitpicks,
    });
    const assigned = round === undefined ? assign(job, sources.join(','), open) : ofRound(job, round, open);
    const pushed = await workRound(job, plan, assigned, answered);
    if (pushed) await requestReview(job, plan.source, discussion.comments).catch(job.noteFailedWrite);
    return endingOfRound(job);
  });
}

/** Returns whether anything was pushed. */
export async function workRound(
  job: Job,
  { fixer, branch, hold }: ResolvePlan,
  assigned: readonly Assigned[],
  answered: readonly Tracked[],
): Promise<boolean> {
  if (assigned.length > 0) job.rounds++;
  const halt = await fixIssues(job, fixer, assigned);
  if (hold) await holdFixes(job, assigned);
  const pushed = !hold && (await pushFixes(job, branch, assigned));
  if (!hold) await publish(job, [...answered, ...assigned]);
  if (halt) throw halt;
  return pushed;
}

export function endingOfRound(job: Job): Ending {
  const next = `Apply it with \`roundfix repair --apply\`, or push it with \`roundfix resolve --pr ${job.target.pull.number}\`.`;
  return (
    unfinished(job) ??
    (job.held ? { outcome: 'Held', reason: `the fixes are in ${job.held}`, next } : { outcome: 'Clean' })
  );
}

/** The configured source, and those of what was fetched: the newest Round, and any that is still open. */
function sourcesInUse({ store }: Job, configured: Source): Source[] {
  const inUse = store.rounds.filter((round) => round === store.rounds.at(-1) || !round.issues.every(isTerminal));
  const sources = inUse.flatMap(sourcesOf).flatMap((name) => findSource(name) ?? []);
  return [...new Set([configured, ...sources])];
}

function ofRound({ store }: Job, number: number, open: readonly Tracked[]): Assigned[] {
  const issues = store.rounds.filter(({ round }) => round === number).flatMap((round) => round.issues);
  const byRef = new Map(issues.filter((issue) => !isTerminal(issue)).map((issue) => [issue.sourceRef, issue]));
  return open.flatMap(({ issue, ...rest }) => (issue && byRef.has(issue.sourceRef) ? { ...rest, issue } : []));
}
