import { posix } from 'node:path';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { readSpec } from '../../documents/spec.ts';
import type { SpecLocation } from '../../documents/spec-location.ts';
import { type Destination, type StartingPoint, startingPointAt } from '../../engine/destination.ts';
import { runBranch } from '../../engine/kept-work.ts';
import { isAncestor } from '../../git/branches.ts';
import { listRefs } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { diffTrees, editTree, MODE, type TreeEntry } from '../../git/trees.ts';
import { uncommittedFiles } from '../../git/uncommitted.ts';
import { isOnlyMarked } from './checkout-statuses.ts';

export async function findStartingPoint(
  repository: Repository,
  { slug, folder }: SpecLocation,
  destination: Destination,
  companions: readonly string[] = [],
): Promise<StartingPoint> {
  const { objects } = repository;
  const { head } = destination;
  const isInside = !folder.startsWith('../');
  const paths = [...(isInside ? [folder] : []), ...companions];
  const edits = paths.length > 0 ? await uncommittedFiles(repository, paths) : new Map<string, TreeEntry | undefined>();
  for (const path of [...edits.keys()]) if (await isOnlyMarked(repository, 'HEAD', path)) edits.delete(path);
  for (const path of await leftByMerge(repository, head, edits)) edits.delete(path);

  const base = head ?? (await objects.write('tree', ''));
  const tree = await editTree(
    objects,
    isInside ? await withCommittedSpec(repository, base, folder) : base,
    isInside ? await lessCompleted(repository, edits, folder, destination) : edits,
  );
  const isKnown = head && isInside && (await objects.find(`${head}:${posix.join(folder, MANIFEST)}`));
  return {
    ...(await startingPointAt(repository, head, tree)),
    subject: `docs: ${isKnown ? 'update' : 'add'} spec ${slug}`,
    note: `committed the Spec ${slug} to ${destination.branch}`,
  };
}

/** A `git merge` of a Run Branch that failed half way leaves some of its statuses behind. They are no edit to the Spec. */
async function leftByMerge(
  repository: Repository,
  head: string | undefined,
  edits: ReadonlyMap<string, TreeEntry | undefined>,
): Promise<string[]> {
  if (!head || edits.size === 0) return [];
  const left: string[] = [];
  for (const tip of (await listRefs(repository, `refs/heads/${runBranch('*')}`)).values()) {
    if (!(await isAncestor(repository, head, tip))) continue;
    for (const { path, after } of await diffTrees(repository.objects, head, tip)) {
      if (after && edits.get(path)?.id === after.id) left.push(path);
    }
  }
  return left;
}

/** A branch that was made before the Spec was written gets the Spec from the checkout's HEAD. */
async function withCommittedSpec({ objects }: Repository, base: string, folder: string): Promise<string> {
  const [own, checkouts] = await Promise.all([objects.find(`${base}:${folder}`), objects.find(`HEAD:${folder}`)]);
  return own || !checkouts ? base : editTree(objects, base, new Map([[folder, { mode: MODE.tree, id: checkouts.id }]]));
}

/** On another branch, a Task may be completed while the checkout's copy still says pending. */
async function lessCompleted(
  { objects }: Repository,
  edits: Map<string, TreeEntry | undefined>,
  folder: string,
  { head, inCheckout, isNew }: Destination,
): Promise<Map<string, TreeEntry | undefined>> {
  if (inCheckout || isNew || head === undefined) return edits;
  const { spec } = await readSpec(treeSource(objects, head), folder);
  const completed = new Set(spec.tasks.filter(({ status }) => status === 'completed').map(({ path }) => path));
  return new Map([...edits].filter(([path]) => !completed.has(path)));
}
