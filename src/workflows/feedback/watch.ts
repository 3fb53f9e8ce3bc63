import type { RunInvocation } from '../../engine/run.ts';
import { awaitReview, type Poll } from './await-review.ts';
import { conductJob, type FeedbackResult, unfinished } from './conduct.ts';
import type { Job } from './job.ts';
import { publish } from './publish.ts';
import { assign } from './record-round.ts';
import type { Ending } from './report.ts';
import { endingOfRound, workRound } from './resolve.ts';
import { planResolve, type ResolveRequest } from './resolve-plan.ts';

interface WatchRequest extends ResolveRequest {
  untilClean?: boolean;
  maxRounds?: number;
}

/** Round after Round, until the reviewer has seen the newest head and nothing is open. */
export async function watchFeedback(invocation: RunInvocation, request: WatchRequest): Promise<FeedbackResult> {
  const plan = await planResolve('watch', invocation, request);
  const { watch } = plan.config;
  const maxRounds = (request.untilClean ?? watch.until_clean) ? (request.maxRounds ?? watch.max_rounds) : 1;
  return conductJob(plan, invocation, async (job) => {
    for (;;) {
      const seen = await awaitReview(job, plan);
      const assigned = assign(job, plan.source, seen.open);
      if (assigned.length === 0 || job.rounds >= maxRounds) {
        for (const one of assigned) job.handle(one);
        if (!plan.hold) await publish(job, seen.answered);
        // Under `all`, what could not be read was a Review Issue like any other.
        return {
          ...endingOfWatch(job, plan.source === 'all' ? { ...seen, doubts: [] } : seen),
          details: detailsOf(seen),
        };
      }
      const pushed = await workRound(job, plan, assigned, seen.answered);
      if (plan.hold || job.problems.size > 0 || (!pushed && unfinished(job))) return endingOfRound(job);
    }
  });
}

function endingOfWatch(job: Job, { open, evidence, doubts, head }: Poll): Ending {
  const next = `Run \`roundfix watch --pr ${job.target.pull.number}\` again`;
  if (open.length > 0) {
    return {
      outcome: 'MaxRoundsReached',
      reason: `${open.length} issue(s) remain after ${job.rounds} Round(s)`,
      next: `${next}.`,
    };
  }
  const left = unfinished(job);
  if (left) return left;
  const reason = `${head.slice(0, 12)}: ${evidence.why}`;
  const afterReview = { reason, next: `${next} once the reviewer can review this head.` };
  if (evidence.state === 'skipped') return { outcome: 'ReviewSkipped', ...afterReview };
  if (evidence.state === 'failed') return { outcome: 'Failed', ...afterReview };
  if (evidence.state === 'pending' && job.pushed.includes(head)) return { outcome: 'CleanUnverified', ...afterReview };
  if (evidence.state === 'pending' || evidence.state === 'reviewing') {
    return { outcome: 'TimedOut', reason, next: `${next}; review_source.request_review makes it ask for the review.` };
  }
  const doubt = doubts.find(({ commit = head }) => commit === head);
  return doubt
    ? { outcome: 'CleanUnverified', reason: doubt.text, next: 'Read that review yourself.' }
    : { outcome: 'Clean' };
}

function detailsOf({ evidence: { state, kind }, head }: Poll): Ending['details'] {
  return {
    evidence_state: state,
    ...(kind && { evidence_kind: kind, evidence_head_sha: head }),
    ...((state === 'reviewed' || state === 'verified') && { verified_head_sha: head }),
  };
}
