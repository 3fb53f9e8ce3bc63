import { type Merge, mergeOnto } from '../git/merge-tree.ts';
import type { Repository } from '../git/repository.ts';
import { type Change, diffTrees, editTree } from '../git/trees.ts';
import type { Run } from './run.ts';
import type { Candidate, Objection, Proposal, WorkItem } from './work-item.ts';

/** The proposal's changes that never land. */
export async function frozenChanges(run: Run, item: WorkItem, { base, tree }: Proposal): Promise<Change[]> {
  const changes = await diffTrees(run.project.repository.objects, base, tree);
  const isFrozen = async (change: Change): Promise<boolean> =>
    item.frozen?.(change) || (!item.mayChange?.(change.path) && run.rules.isProtected(change, base));
  const frozen = await Promise.all(changes.map(isFrozen));
  return changes.filter((_, index) => frozen[index]);
}

/** The proposal, less its frozen changes, merged onto `onto`. */
export async function carryOver(run: Run, item: WorkItem, proposal: Proposal, onto: string): Promise<Merge> {
  const { repository } = run.project;
  const undo = new Map((await frozenChanges(run, item, proposal)).map(({ path, before }) => [path, before]));
  return mergeOnto(repository, proposal.base, await editTree(repository.objects, proposal.tree, undo), onto);
}

/** The tree that would land on `onto`, or the conflict that prevents one. */
export async function assemble(
  run: Run,
  item: WorkItem,
  proposal: Proposal,
  onto: string,
): Promise<Candidate | Objection> {
  const { repository } = run.project;
  const merge = await carryOver(run, item, proposal, onto);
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
