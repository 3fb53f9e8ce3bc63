import { type Merge, mergeOnto } from '../git/merge-tree.ts';
import type { Repository } from '../git/repository.ts';
import { type Change, diffTrees, editTree } from '../git/trees.ts';
import type { Candidate, Objection, Proposal, WorkItem } from './work-item.ts';

const isRunState = ({ path }: Change): boolean => /^\.roundfix\/(?!templates\/|baseline\/)/.test(path);

/** The proposal's changes that never land. */
export async function frozenChanges(
  { objects }: Repository,
  item: WorkItem,
  { base, tree }: Proposal,
): Promise<Change[]> {
  return (await diffTrees(objects, base, tree)).filter((change) => isRunState(change) || item.frozen?.(change));
}

/** The proposal, less its frozen changes, merged onto `onto`. */
export async function carryOver(
  repository: Repository,
  item: WorkItem,
  proposal: Proposal,
  onto: string,
): Promise<Merge> {
  const undo = new Map((await frozenChanges(repository, item, proposal)).map(({ path, before }) => [path, before]));
  return mergeOnto(repository, proposal.base, await editTree(repository.objects, proposal.tree, undo), onto);
}

/** The tree that would land on `onto`, or the conflict that prevents one. */
export async function assemble(
  repository: Repository,
  item: WorkItem,
  proposal: Proposal,
  onto: string,
): Promise<Candidate | Objection> {
  const merge = await carryOver(repository, item, proposal, onto);
  if (merge.kind === 'conflict') {
    return { reason: 'conflict', why: `integration conflict: ${merge.paths.join(', ')}`, feedback: false };
  }
  const books = (await item.keepBooks?.(proposal, merge.tree)) ?? new Map();
  return candidateOf(repository, proposal, onto, await editTree(repository.objects, merge.tree, books));
}

export async function candidateOf(
  { objects }: Repository,
  proposal: Proposal,
  onto: string,
  tree: string,
): Promise<Candidate> {
  return { proposal, onto, tree, changes: await diffTrees(objects, onto, tree) };
}
