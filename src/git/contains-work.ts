import { mergeBase } from './commits.ts';
import { git } from './git.ts';
import { mergeOnto } from './merge-tree.ts';
import type { Repository } from './repository.ts';
import { treeOf } from './trees.ts';

type Containment = 'ancestry' | 'content' | 'rebase';

/** How `target` is known to hold all that `commit` brings, even after a squash or a rebase; undefined if it is not. */
export async function containsWork(
  repository: Repository,
  target: string,
  commit: string,
): Promise<Containment | undefined> {
  const { text: base } = await git(repository, ['merge-base', target, commit], { expect: [0, 1] });
  if (base === '') return undefined;
  if (base === commit) return 'ancestry';
  if (await addsNothing(repository, target, base, commit)) return 'content';
  // Commits for which the target has no twin. A merge has none, so it counts as work of its own.
  const range = ['--count', '--right-only', '--cherry-pick', `${target}...${commit}`];
  return (await git(repository, ['rev-list', ...range])).text === '0' ? 'rebase' : undefined;
}

/** The paths that a merge of `commit` into `target` would leave for a person to settle. */
export async function conflictsWith(repository: Repository, target: string, commit: string): Promise<string[]> {
  const base = await mergeBase(repository, target, [commit]);
  const merge = base ? await mergeOnto(repository, base, await treeOf(repository.objects, commit), target) : undefined;
  return merge?.kind === 'conflict' ? merge.paths : [];
}

/** Whether the change from `base` to `treeish`, made to `target`, would leave it as it is. */
export async function addsNothing(
  repository: Repository,
  target: string,
  base: string,
  treeish: string,
): Promise<boolean> {
  const { objects } = repository;
  const merge = await mergeOnto(repository, base, await treeOf(objects, treeish), target);
  return merge.kind === 'merged' && merge.tree === (await treeOf(objects, target));
}
