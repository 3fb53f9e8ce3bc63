import { setTimeout as sleep } from 'node:timers/promises';
import { needsLook } from '../../gate/verdict.ts';
import { readBranchRules } from '../../github/branch-rules.ts';
import { patienceOf } from '../../github/ci.ts';
import { onFault } from '../../github/failure.ts';
import { chooseMergeMethod, mergePullRequest } from '../../github/merge.ts';
import { enqueue, whyDequeued } from '../../github/merge-queue.ts';
import type { PullRequest } from '../../github/pull-requests.ts';
import { someOf } from '../../system/text.ts';
import { catchUp, usesMergeQueue } from './catch-up.ts';
import { removeItemBranch } from './item-branch.ts';
import { awaitPerson, obstacleTo, pullRequestOf, staleReview } from './obstacle.ts';
import { commitsOf, describePullRequest } from './pull-request-text.ts';
import { type BranchedItem, type Delivery, park, type Step } from './step.ts';
import { checkAuthority, fetchTarget } from './target-branch.ts';

export async function merge(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { project, config, api, queue } = delivery;
  const [pull, rules] = await Promise.all([pullRequestOf(delivery, item), readBranchRules(api, queue.into)]);
  const detour =
    (await obstacleTo(delivery, item, pull)) ??
    (await checkAuthority(delivery, item, await fetchTarget(delivery))) ??
    (await holdDoubtful(delivery, item)) ??
    (await catchUp(delivery, item, pull, rules));
  if (detour) return detour;
  if (usesMergeQueue(pull, rules)) return throughMergeQueue(delivery, item, pull);
  if (await staysBlocked(delivery, item, pull)) {
    const why = `the rules of ${queue.into} are not met: it may lack an approval, or have an open thread`;
    return awaitPerson(item, 'merge-refused', why);
  }

  const { number } = pull;
  const method = await chooseMergeMethod(api, rules, config);
  const { title, mergeMessage: message } = await describePullRequest(delivery, item);
  const result = await mergePullRequest(api, number, {
    sha: item.head,
    method,
    title: `${title} (#${number})`,
    message,
  });
  if (result.kind === 'head-moved') return staleReview(item);
  if (result.kind === 'merged') {
    await removeItemBranch(project.repository, item.branch, item.head);
    return { stage: 'merged' };
  }
  // The target branch may have moved this moment, or GitHub may only now have worked out that it did.
  const now = await pullRequestOf(delivery, item);
  const mustBeUpToDate = rules.mustBeUpToDate || /up.to.date|out.of.date|base branch was modified/i.test(result.why);
  return (
    (await obstacleTo(delivery, item, now)) ??
    (await catchUp(delivery, item, now, { ...rules, mustBeUpToDate })) ??
    awaitPerson(item, 'merge-refused', result.why)
  );
}

/** GitHub lets an admin's token merge past the rules, so it is asked first. Its answer trails the last check. */
async function staysBlocked(delivery: Delivery, item: BranchedItem, pull: PullRequest): Promise<boolean> {
  const { pollMs, quietMs = 0, signal } = patienceOf(delivery.config, delivery.invocation.signal);
  const deadline = Date.now() + quietMs;
  const isUnsettled = ({ state, mergeState, mergeable }: PullRequest): boolean =>
    state === 'OPEN' && (mergeState === 'BLOCKED' || mergeable === 'UNKNOWN');
  let now = pull;
  while (isUnsettled(now) && Date.now() < deadline) {
    await sleep(Math.min(pollMs, quietMs / 10), undefined, { signal });
    now = await pullRequestOf(delivery, item);
  }
  return now.state === 'OPEN' && now.mergeState === 'BLOCKED';
}

async function holdDoubtful(delivery: Delivery, item: BranchedItem): Promise<Step | undefined> {
  const doubtful = (await commitsOf(delivery, item)).filter(({ label }) => needsLook(label));
  if (doubtful.length === 0 || delivery.config.delivery.merge_unverified) return undefined;
  return awaitPerson(
    item,
    'unverified-commits',
    someOf(doubtful.map(({ id, label }) => `${id.slice(0, 7)} is ${label}`)),
  );
}

/** A place in the queue is no merge: the queue runs checks of its own, and may drop the pull request. */
async function throughMergeQueue(delivery: Delivery, item: BranchedItem, pull: PullRequest): Promise<Step> {
  const { api, config, invocation } = delivery;
  const refusal = pull.isInMergeQueue ? undefined : await enqueue(api, pull, item.head);
  if (refusal) return (await obstacleTo(delivery, item)) ?? awaitPerson(item, 'merge-refused', refusal);
  invocation.note(`${item.slug}: in the merge queue`);

  const deadline = Date.now() + config.watch.review_timeout;
  // One that is being merged leaves the queue just before its state changes, so one sighting outside proves nothing.
  for (let outside = 0; outside < 2; ) {
    const now = await pullRequestOf(delivery, item).catch(onFault(() => undefined, 'unavailable', 'rate-limited'));
    if (now && now.state !== 'OPEN') break;
    outside = now && !now.isInMergeQueue ? outside + 1 : 0;
    if (outside === 0 && Date.now() > deadline) {
      const next = 'once the queue has merged it, run `roundfix deliver resume`';
      return { blocker: 'checks-timeout', why: `${item.url} is still in the merge queue`, next };
    }
    if (outside < 2) await sleep(config.watch.poll_interval, undefined, { signal: invocation.signal });
  }
  const ending = await obstacleTo(delivery, item);
  if (ending) return ending;
  const why = `the merge queue dropped it: ${(await whyDequeued(api, pull.number)) ?? 'no reason was given'}`;
  return park(item, 'checks-failed', why, `look at ${item.url}`);
}
