import { commitRules } from '../../engine/commit-rules.ts';
import { isAncestor } from '../../git/branches.ts';
import { commitTree } from '../../git/commit-tree.ts';
import { mergeBase } from '../../git/commits.ts';
import { mergeOnto } from '../../git/merge-tree.ts';
import type { BranchRules } from '../../github/branch-rules.ts';
import type { PullRequest } from '../../github/pull-requests.ts';
import { advanceItemBranch, headOf } from './item-branch.ts';
import { awaitPerson, conflict } from './obstacle.ts';
import { commitsOf } from './pull-request-text.ts';
import type { BranchedItem, Delivery, Step } from './step.ts';
import { fetchTarget } from './target-branch.ts';

const MOST_MERGES = 5;

/**
 * Merges the target branch in, where it has moved and takes only a branch that is up to date. That is done here and
 * not by GitHub, so that the repository check sees the result before it is pushed.
 */
export async function catchUp(
  delivery: Delivery,
  item: BranchedItem,
  pull: PullRequest,
  rules: BranchRules,
): Promise<Step | undefined> {
  const { project, queue } = delivery;
  const { repository } = project;
  if (usesMergeQueue(pull, rules) || !(rules.mustBeUpToDate || pull.mergeState === 'BEHIND')) return undefined;
  const base = await fetchTarget(delivery);
  if (await isAncestor(repository, base, item.head)) return undefined;
  const local = await headOf(repository, item.branch);
  if (local !== item.head) return { stage: 'reviewing', head: local, base };

  const subject = `Merge branch '${queue.into}' into ${item.branch}`;
  if ((await commitsOf(delivery, item)).filter((commit) => commit.subject === subject).length >= MOST_MERGES)
    return awaitPerson(
      item,
      'merge-refused',
      `${queue.into} moved on ${MOST_MERGES} times before the checks had ended`,
    );
  const fork = (await mergeBase(repository, item.head, [base])) ?? item.base;
  const { kind, tree } = await mergeOnto(repository, fork, base, item.head);
  if (kind === 'conflict') return conflict(delivery, item);
  const { sign } = await commitRules(repository);
  const head = await commitTree(repository, { tree, parent: item.head, merged: base, message: subject, sign });
  await advanceItemBranch(repository, item.branch, head);
  return { stage: 'gating', head, base };
}

export function usesMergeQueue(pull: PullRequest, rules: BranchRules): boolean {
  return rules.hasMergeQueue || pull.isMergeQueueEnabled === true;
}
