import { remoteTip } from '../../git/fetch.ts';
import { findPullRequest, type PullRequest, readPullRequest } from '../../github/pull-requests.ts';
import type { Park } from '../../journal/delivery.ts';
import { shellQuote } from '../../system/text.ts';
import { removeItemBranch } from './item-branch.ts';
import { type Blocker, type BranchedItem, type Delivery, park, type Step } from './step.ts';

/** It may have been merged by a person, by a merge queue, or by us just before a crash. */
export async function mergedAlready({ project, api }: Delivery, { branch }: BranchedItem): Promise<Step | undefined> {
  const found = await findPullRequest(api, branch);
  if (found?.state !== 'MERGED') return undefined;
  await removeItemBranch(project.repository, branch, found.headSha);
  return { stage: 'merged', pullRequest: found.number, url: found.url };
}

export function pullRequestOf({ api }: Delivery, item: BranchedItem): Promise<PullRequest> {
  return readPullRequest(api, item.pullRequest ?? 0);
}

/** Where the item goes instead, if its pull request is no longer the open, mergeable one that was published. */
export async function obstacleTo(
  delivery: Delivery,
  item: BranchedItem,
  pull?: PullRequest,
): Promise<Step | undefined> {
  const { project, queue, invocation } = delivery;
  const { branch, head } = item;
  const { state, mergeable } = pull ?? (await pullRequestOf(delivery, item));
  if (state !== 'OPEN')
    return (await mergedAlready(delivery, item)) ?? park(item, 'pull-request-closed', `${item.url} was closed`);
  // GitHub's own idea of the head trails a push, so the remote is asked.
  if ((await remoteTip(project.repository, { remote: queue.remote, branch }, invocation.signal)) !== head)
    return staleReview(item);
  return mergeable === 'CONFLICTING' ? conflict(delivery, item) : undefined;
}

export function conflict({ queue: { remote, into } }: Delivery, item: BranchedItem): Park {
  const remedy = `merge ${remote}/${shellQuote(into)} into ${item.branch}`;
  return park(item, 'pull-request-conflict', `${item.url} conflicts with ${into}`, remedy);
}

export function staleReview(item: BranchedItem): Park {
  return park(item, 'review-stale', `${item.branch} has moved on GitHub since it was reviewed`);
}

export function awaitPerson({ url }: BranchedItem, blocker: Blocker, why: string): Park {
  return { blocker, why, next: `look at ${url} and merge it, then run \`roundfix deliver resume\`` };
}
