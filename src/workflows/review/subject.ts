import { currentBranch, remoteDefaultBranch } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import { mergeBase } from '../../git/merge-base.ts';
import type { Repository } from '../../git/repository.ts';
import { editTree } from '../../git/trees.ts';
import { uncommittedFiles } from '../../git/uncommitted.ts';
import { RoundfixError } from '../../system/errors.ts';

/** A change to review: from the commit `base` to `tree`. */
export interface Subject {
  /** Its reviews are filed under this name. */
  branch: string;
  base: string;
  head: string;
  /** The head's tree, with any uncommitted changes. */
  tree: string;
  /** What the change was meant to do, where that is known. */
  request?: string;
}

const USUAL_DEFAULTS = ['main', 'master', 'trunk'];

/** The checkout's branch as it is now, uncommitted changes included. */
export async function checkoutSubject(repository: Repository, baseRef: string | undefined): Promise<Subject> {
  const [current, head] = await Promise.all([currentBranch(repository), requireHead(repository)]);
  const base = await findBase(repository, head, current, baseRef);
  const tree = await editTree(repository.objects, head, await uncommittedFiles(repository, ['.']));
  return { branch: current ?? 'HEAD', base, head, tree };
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
): Promise<string> {
  const resolveAll = async (refs: string[]): Promise<string[]> =>
    (await Promise.all(refs.map((ref) => resolveCommit(repository.objects, ref)))).flatMap((id) => id ?? []);
  const names = baseRef === undefined ? [(await remoteDefaultBranch(repository)) ?? [], USUAL_DEFAULTS].flat() : [];
  let tips = baseRef === undefined ? [] : await resolveAll([baseRef]);
  for (const name of names) {
    if (tips.length > 0) break;
    tips = await resolveAll([`refs/remotes/origin/${name}`, ...(name === branch ? [] : [`refs/heads/${name}`])]);
    if (name === branch && tips.length === 0) return head;
  }
  const base = tips.length > 0 ? await mergeBase(repository, head, tips) : undefined;
  if (base) return base;
  const what = baseRef === undefined ? 'the default branch' : `"${baseRef}"`;
  throw new RoundfixError(
    'preflight',
    tips.length > 0 ? `HEAD shares no history with ${what}` : `${what} was not found`,
    {
      hint: 'Pass --base with the branch or commit that this work began from. A shallow clone needs `git fetch --unshallow`.',
    },
  );
}

export function nothingToReview({ base }: Pick<Subject, 'base'>): RoundfixError {
  return new RoundfixError('preflight', `nothing to review: there is no change since ${base.slice(0, 12)}`, {
    hint: 'Pass --base with an earlier commit, such as --base HEAD~1.',
  });
}
