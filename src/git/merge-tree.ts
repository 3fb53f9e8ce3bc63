import { ancestorsOf } from '../system/tree-paths.ts';
import { writeSnapshot } from './commits.ts';
import { git, splitNul } from './git.ts';
import type { Repository } from './repository.ts';
import { type Change, diffTrees, editTree, treeOf } from './trees.ts';

/** A conflict's tree holds the markers. */
export type Merge = { kind: 'merged'; tree: string } | { kind: 'conflict'; tree: string; paths: string[] };

/** Carries the change from `base` to `tree` over to `onto`. The three need share no history. */
export async function mergeOnto(repository: Repository, base: string, tree: string, onto: string): Promise<Merge> {
  if (base === onto) return { kind: 'merged', tree };
  const { objects } = repository;
  const [ours, theirs] = await Promise.all([diffTrees(objects, base, tree), diffTrees(objects, base, onto)]);
  if (cannotMeet(ours, theirs)) {
    return {
      kind: 'merged',
      tree: await editTree(objects, onto, new Map(ours.map(({ path, after }) => [path, after]))),
    };
  }

  // Git before 2.40 takes no merge base, so both sides are restated as children of it.
  const side = async (treeish: string): Promise<string> =>
    writeSnapshot(objects, await treeOf(objects, treeish), [base], 'merge');
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', await side(onto), await side(tree)];
  const { code, text } = await git(repository, args, { expect: [0, 1] });
  const [merged = '', ...paths] = splitNul(text);
  return code === 0 ? { kind: 'merged', tree: merged } : { kind: 'conflict', tree: merged, paths: [...new Set(paths)] };
}

/** With no shared path, no file where the other has a folder, and no deletion that could be a rename, git has nothing to decide. */
function cannotMeet(ours: Change[], theirs: Change[]): boolean {
  const all = [...ours, ...theirs];
  const paths = new Set(all.map(({ path }) => path));
  const isUnderAnother = (path: string): boolean => ancestorsOf(path).some((folder) => paths.has(folder));
  return paths.size === all.length && all.every(({ path, after }) => after && !isUnderAnother(path));
}
