import type { ReadyProposal } from '../../../engine/attempt.ts';
import type { Kept } from '../../../engine/kept-work.ts';
import { mergeOnto } from '../../../git/merge-tree.ts';
import { diffTrees, editTree, treeOf } from '../../../git/trees.ts';
import { uncommittedFiles } from '../../../git/uncommitted.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { isAtOrUnder } from '../../../system/tree-paths.ts';
import type { ImplementPlan } from '../plan.ts';

/** Where the work to settle is. */
export interface Surface {
  kind: 'folder' | 'kept' | 'checkout';
  /** A path, or the ref that keeps it. */
  place: string;
  proposal: ReadyProposal;
}

export function keptSurface({ ref, proposal: { base, tree } }: Kept): Surface {
  return { kind: 'kept', place: ref, proposal: { base, tree } };
}

/** The checkout's uncommitted edits, if it has any. Those to the Spec are committed apart, as for any Run. */
export async function checkoutSurface({
  project,
  start,
  spec,
  destination,
}: ImplementPlan): Promise<Surface | undefined> {
  const { repository } = project;
  if (!destination.inCheckout) {
    throw new RoundfixError('usage', `the checkout's edits cannot be settled on ${destination.branch}`, {
      hint: 'Switch to that branch first, or leave --branch out.',
    });
  }
  const edits = [...(await uncommittedFiles(repository, ['.']))].filter(([path]) => !isAtOrUnder(spec.folder, path));
  if (edits.length === 0) return undefined;
  const tree = await editTree(repository.objects, start.commit, new Map(edits));
  return { kind: 'checkout', place: repository.root, proposal: { base: start.commit, tree } };
}

/** Kept work on top of what has landed since, for a person to edit. Where the two conflict, it holds the markers. */
export async function broughtUpToDate(
  { project: { repository }, start, spec }: ImplementPlan,
  kept: Kept | undefined,
): Promise<{ tree: string; conflicts: string[] }> {
  const { objects } = repository;
  if (!kept) return { tree: await treeOf(objects, start.commit), conflicts: [] };
  const { base, tree } = kept.proposal;
  // A Task's file always differs by its status, so it is carried over whole, with the agent's Result.
  const isTaskFile = ({ path }: { path: string }): boolean => spec.tasks.some((task) => task.path === path);
  const taskFiles = (await diffTrees(objects, base, tree)).filter(isTaskFile);
  const bare = await editTree(objects, tree, new Map(taskFiles.map(({ path, before }) => [path, before])));
  const merge = await mergeOnto(repository, base, bare, start.commit);
  return {
    tree: await editTree(objects, merge.tree, new Map(taskFiles.map(({ path, after }) => [path, after]))),
    conflicts: merge.kind === 'conflict' ? merge.paths : [],
  };
}
