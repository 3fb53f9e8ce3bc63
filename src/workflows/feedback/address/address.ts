import type { Config } from '../../../config/schema.ts';
import { loadConfigAt } from '../../../engine/committed-config.ts';
import type { RunInvocation } from '../../../engine/run.ts';
import { fetchBranch } from '../../../git/fetch.ts';
import type { CiVerdict } from '../../../github/ci.ts';
import { defuse } from '../../../github/defuse.ts';
import { readDiscussion } from '../../../github/discussion.ts';
import { onFault } from '../../../github/failure.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { redactSecrets } from '../../../system/secrets.ts';
import { conductJob, type FeedbackResult } from '../conduct.ts';
import { HeadBranch } from '../head-branch.ts';
import { stateRoot } from '../round-store.ts';
import { openTarget, type Target } from '../target.ts';
import { authorOf } from './author.ts';
import { checksOfBase, scriptsOfBase } from './base-checks.ts';
import { readEvent } from './event.ts';
import { AddressRound, type RoundPlan } from './round.ts';
import { Summary } from './summary.ts';
import { findTrigger } from './trigger.ts';

type AddressRequest = ({ pr: number } | { event: string }) & { baseRepo?: string; maxRounds?: number };
export type AddressResult = { skipped: string } | (FeedbackResult & { ci?: CiVerdict['state'] });

type Asked = Pick<RoundPlan, 'trigger' | 'discussion' | 'summary'>;

/** Answers a member's request for changes, or says why not. */
export async function addressFeedback(invocation: RunInvocation, request: AddressRequest): Promise<AddressResult> {
  const event = 'event' in request ? readEvent(request.event, invocation.cwd) : undefined;
  if (event && 'skipped' in event) return event;
  const { baseRepo } = request;
  const named = baseRepo ?? invocation.env.GITHUB_REPOSITORY;
  if (named && event?.repository && named.toLowerCase() !== event.repository.toLowerCase()) {
    return { skipped: `the event is from ${event.repository}, not ${named}` };
  }
  const target = await openTarget(invocation, { pr: 'pr' in request ? request.pr : (event?.pr ?? 0), baseRepo });
  const { api, pull, members } = target;
  const discussion = await readDiscussion(api, pull.number);
  const trigger = await findTrigger(discussion, members, event);
  if ('skipped' in trigger) return trigger;
  const summary = new Summary(target, discussion.comments, trigger);
  if (summary.hasAnswered) return { skipped: `that request was already answered: ${trigger.url}` };

  const skip = async (skipped: string): Promise<AddressResult> => {
    await tryToSay(summary.explainSkip(skipped), invocation);
    return { skipped };
  };
  if (pull.state !== 'OPEN') return skip(`the pull request is ${pull.state === 'MERGED' ? 'merged and ' : ''}closed`);
  if (pull.isCrossRepository) return skip('the pull request comes from a fork');
  const { base, config } = await readBase(target, invocation);
  const limit = request.maxRounds ?? config.watch.max_rounds;
  if (summary.rounds >= limit)
    return skip(`the pull request has reached its round limit of ${limit} (watch.max_rounds)`);

  return answer(target, { base, config }, { trigger, discussion, summary }, invocation).catch(
    async (error: unknown) => {
      if (error instanceof RoundfixError && error.kind === 'preflight') {
        await tryToSay(summary.explainSkip(defuse(redactSecrets(error.message, invocation.env))), invocation);
      }
      throw error;
    },
  );
}

async function answer(
  target: Target,
  { base, config }: { base: string; config: Config },
  asked: Asked,
  invocation: RunInvocation,
): Promise<AddressResult> {
  const branch = HeadBranch.of(target, config, invocation.signal);
  const head = await branch.fetchToPush();
  const { repository } = target.project;
  const checks = await checksOfBase(repository, config, base);
  const checkedAs = await scriptsOfBase(repository.objects, base, checks);
  const fixer = { category: 'review', checks, ...(await authorOf(target, config, { base, head }, invocation)) };
  // Rounds in the checkout may be the pull request's own files, so only Roundfix's state is read.
  const plan = { kind: 'address', target, config, roots: [stateRoot(target)] as const, head, fixer, checkedAs };
  let round: AddressRound | undefined;
  const result = await conductJob(plan, invocation, (job) => {
    round = new AddressRound(job, { ...asked, fixer, branch });
    return round.conduct();
  });
  return { ...result, ci: round?.ci };
}

/** The checkout may be at the pull request, so the config is read from the base branch as GitHub has it. */
async function readBase(
  { project, remote, pull }: Target,
  invocation: Invocation,
): Promise<{ base: string; config: Config }> {
  const { repository } = project;
  const base = remote && (await fetchBranch(repository, { remote, branch: pull.baseBranch }, invocation.signal));
  if (!base) {
    const hint = 'Run this in a clone of the repository that has the pull request.';
    throw new RoundfixError('preflight', `no remote here has the base branch ${pull.baseBranch}`, { hint });
  }
  return { base, config: await loadConfigAt(repository.objects, base, invocation) };
}

/** The token of a fork's event may not comment, and that changes nothing about the skip. */
async function tryToSay(saying: Promise<void>, { note }: Invocation): Promise<void> {
  await saying.catch(onFault(({ message }) => note(`warning: ${message}`)));
}
