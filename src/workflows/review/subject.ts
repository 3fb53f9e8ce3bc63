import { currentBranch, defaultBranchNames } from '../../git/branches.ts';
import { mergeBase, resolveCommit } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import { checkoutTree } from '../../git/uncommitted.ts';
import { RoundfixError } from '../../system/errors.ts';

/** The round whose findings a commit fixes. It is how a rerun knows where the loop had got to. */
export const ROUND_TRAILER = 'Roundfix-Review-Round';

/** A change to review: from the commit `base` to `tree`. */
export interface Subject {
  /** Its reviews are filed under this name. */
  branch: string;
  base: string;
  /** The tip of the branch that it is compared with. */
  baseTip: string;
  head: string;
  /** The head's tree, with any uncommitted changes. */
  tree: string;
  /** What the change was meant to do, where that is known. */
  request?: string;
}

/** The checkout's branch as it is now, uncommitted changes included. */
export async function checkoutSubject(repository: Repository, baseRef: string | undefined): Promise<Subject> {
  const [current, head] = await Promise.all([currentBranch(repository), requireHead(repository)]);
  const base = await findBase(repository, head, current, baseRef);
  return { branch: current ?? 'HEAD', ...base, head, tree: await checkoutTree(repository, head) };
}

export async function requireHead({ objects }: Repository): Promise<string> {
  const head = await resolveCommit(objects, 'HEAD');
  if (head) return head;
  throw new RoundfixError('preflight', 'this repository has no commit to compare with', {
    hint: 'Make one with `git commit --allow-empty -m "Start"`.',
  });
}

/** Where `head` left `baseRef`, or else the default branch: the local one or origin's, whichever it left later. */
export async function findBase(
  repository: Repository,
  head: string,
  branch: string | undefined,
  baseRef: string | undefined,
): Promise<Pick<Subject, 'base' | 'baseTip'>> {
  const tips = await (baseRef === undefined ? defaultTips(repository, head, branch) : commitsOf(repository, [baseRef]));
  const [baseTip] = tips;
  const base = baseTip && (await mergeBase(repository, head, tips));
  if (baseTip && base) return { base, baseTip };
  const what = baseRef === undefined ? 'the default branch' : `"${baseRef}"`;
  throw new RoundfixError('preflight', baseTip ? `HEAD shares no history with ${what}` : `${what} was not found`, {
    hint: 'Pass --base with the branch or commit that this work began from. A shallow clone needs `git fetch --unshallow`.',
  });
}

/** On the default branch itself only origin's counts, and without that, only uncommitted work is new. */
async function defaultTips(repository: Repository, head: string, branch: string | undefined): Promise<string[]> {
  for (const name of await defaultBranchNames(repository)) {
    const tips = await commitsOf(repository, [`refs/remotes/origin/${name}`, `refs/heads/${name}`]);
    if (name === branch) return [tips[0] ?? head];
    if (tips.length > 0) return tips;
  }
  return [];
}

async function commitsOf({ objects }: Repository, refs: readonly string[]): Promise<string[]> {
  return (await Promise.all(refs.map((ref) => resolveCommit(objects, ref)))).flatMap((id) => id ?? []);
}

export function nothingToReview({ base }: Pick<Subject, 'base'>): RoundfixError {
  return new RoundfixError('preflight', `nothing to review: there is no change since ${base.slice(0, 12)}`, {
    hint: 'Pass --base with an earlier commit, such as --base HEAD~1.',
  });
}
