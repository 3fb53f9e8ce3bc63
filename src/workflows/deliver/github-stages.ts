import { remoteTip } from '../../git/fetch.ts';
import { pushFastForward } from '../../git/push.ts';
import { listTree } from '../../git/trees.ts';
import { waitForCi } from '../../github/ci.ts';
import { findPullRequest, openPullRequest, readPullRequest, squashMerge } from '../../github/pull-requests.ts';
import type { Park } from '../../journal/delivery.ts';
import { shellQuote, someOf } from '../../system/text.ts';
import { checkAuthority, fetchTarget } from './admit.ts';
import { removeItemBranch } from './item-branch.ts';
import { commitsOf, describePullRequest } from './pull-request-text.ts';
import { type Blocker, type BranchedItem, type Delivery, park, type Step } from './step.ts';

// The stages that act on GitHub. Each asks first what is already there, so a crash never makes a second of anything.

export async function publish(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { project, api, queue, invocation } = delivery;
  const { branch, head } = item;
  const done =
    (await mergedAlready(delivery, item)) ?? (await checkAuthority(delivery, item, await fetchTarget(delivery)));
  if (done) return done;
  const push = await pushFastForward(project.repository, {
    remote: queue.remote,
    branch,
    commit: head,
    signal: invocation.signal,
  });
  if (push.kind !== 'pushed')
    return park(item, 'delivery-error', `the push ${push.kind === 'refused' ? 'was refused' : 'failed'}: ${push.why}`);

  const { title, body } = await describePullRequest(delivery, item);
  const { number, url } = await openPullRequest(api, { head: branch, base: queue.into, title, body });
  const published = { pullRequest: number, url };
  return {
    ...published,
    ...(queue.merge ? { stage: 'checking' } : awaitPerson({ ...item, url }, 'merge-withheld', '--no-merge was given')),
  };
}

export async function awaitChecks(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { project, config, api, invocation } = delivery;
  const obstacle = await obstacleTo(delivery, item);
  if (obstacle) return obstacle;
  const { poll_interval: pollMs, check_grace_period: graceMs, review_timeout: timeoutMs } = config.watch;
  const { state, why } = await waitForCi(api, item.head, { pollMs, graceMs, timeoutMs, signal: invocation.signal });
  if (state === 'passed') return { stage: 'merging' };
  if (state === 'failed')
    return park(item, 'checks-failed', `these checks failed: ${why}`, `rerun them, or commit a fix to ${item.branch}`);

  const workflows = await listTree(project.repository.objects, item.head, '.github/workflows');
  if (state === 'none' && workflows.size === 0)
    return { stage: 'merging', warning: 'no CI ran, and the repository has no workflows' };
  // A pull request that conflicts starts no CI, and GitHub may only now know of the conflict.
  return (
    (await obstacleTo(delivery, item)) ??
    park(item, 'checks-timeout', `the checks gave no answer (${state}): ${why}`, `look at ${item.url}`)
  );
}

export async function merge(delivery: Delivery, item: BranchedItem): Promise<Step> {
  const { project, config, api } = delivery;
  const obstacle =
    (await obstacleTo(delivery, item)) ?? (await checkAuthority(delivery, item, await fetchTarget(delivery)));
  if (obstacle) return obstacle;
  const doubtful = (await commitsOf(delivery, item)).filter(({ label }) => label === 'UNVERIFIED' || label === 'FLAKY');
  if (doubtful.length > 0 && !config.delivery.merge_unverified) {
    return awaitPerson(
      item,
      'unverified-commits',
      someOf(doubtful.map(({ id, label }) => `${id.slice(0, 7)} is ${label}`)),
    );
  }

  const number = item.pullRequest ?? 0;
  const { title, squashMessage: message } = await describePullRequest(delivery, item);
  const result = await squashMerge(api, number, { sha: item.head, title: `${title} (#${number})`, message });
  if (result.kind === 'head-moved') return staleReview(item);
  if (result.kind === 'refused')
    return (await obstacleTo(delivery, item)) ?? awaitPerson(item, 'merge-refused', result.why);
  await removeItemBranch(project.repository, item.branch, item.head);
  return { stage: 'merged' };
}

/** It may have been merged by a person, or by us just before a crash. */
export async function mergedAlready({ project, api }: Delivery, { branch }: BranchedItem): Promise<Step | undefined> {
  const found = await findPullRequest(api, branch);
  if (found?.state !== 'MERGED') return undefined;
  await removeItemBranch(project.repository, branch, found.headSha);
  return { stage: 'merged', pullRequest: found.number, url: found.url };
}

async function obstacleTo(delivery: Delivery, item: BranchedItem): Promise<Step | undefined> {
  const { project, api, queue, invocation } = delivery;
  const { branch, head } = item;
  const { state, mergeable } = await readPullRequest(api, item.pullRequest ?? 0);
  if (state !== 'OPEN')
    return (await mergedAlready(delivery, item)) ?? park(item, 'pull-request-closed', `${item.url} was closed`);
  // GitHub's own idea of the head trails a push, so the remote is asked.
  if ((await remoteTip(project.repository, { remote: queue.remote, branch }, invocation.signal)) !== head)
    return staleReview(item);
  if (mergeable !== 'CONFLICTING') return undefined;
  return park(
    item,
    'pull-request-conflict',
    `${item.url} conflicts with ${queue.into}`,
    `merge ${queue.remote}/${shellQuote(queue.into)} into ${branch}`,
  );
}

function staleReview(item: BranchedItem): Park {
  return park(item, 'review-stale', `${item.branch} has moved on GitHub since it was reviewed`);
}

function awaitPerson({ url }: BranchedItem, blocker: Blocker, why: string): Park {
  return { blocker, why, next: `look at ${url} and merge it, then run \`roundfix deliver resume\`` };
}
