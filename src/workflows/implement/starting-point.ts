import { posix } from 'node:path';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { readSpec } from '../../documents/spec.ts';
import type { SpecLocation } from '../../documents/spec-location.ts';
import { commitUnjudged } from '../../engine/committer.ts';
import type { Destination } from '../../engine/destination.ts';
import type { Run } from '../../engine/run.ts';
import { switchToNewBranch } from '../../git/branches.ts';
import { resolveCommit, writeSnapshot } from '../../git/commits.ts';
import { updateRefs } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { diffTrees, editTree, MODE, type TreeEntry, treeOf } from '../../git/trees.ts';
import { restorePaths, uncommittedFiles } from '../../git/uncommitted.ts';
import { RoundfixError } from '../../system/errors.ts';
import { isOnlyMarked } from './checkout-statuses.ts';

/** The destination with the Spec as the user has it now. Working it out changes nothing that they can see. */
export interface StartingPoint {
  /** The destination's head, or a stand-in for the commit that will add the Spec to it. */
  commit: string;
  /** What is still to be committed. */
  uncommitted: string[];
}

export async function findStartingPoint(
  repository: Repository,
  { folder }: SpecLocation,
  destination: Destination,
  companions: readonly string[] = [],
): Promise<StartingPoint> {
  const { objects } = repository;
  const { head } = destination;
  const edits = await uncommittedFiles(repository, [folder, ...companions]);
  for (const path of [...edits.keys()]) if (await isOnlyMarked(repository, 'HEAD', path)) edits.delete(path);

  const base = head ?? (await objects.write('tree', ''));
  const tree = await editTree(
    objects,
    await withCommittedSpec(repository, base, folder),
    await lessCompleted(repository, edits, folder, destination),
  );
  return startingPointAt(repository, head, tree);
}

/** `tree` is the head's, with the documents that are to be committed first. */
export async function startingPointAt(
  { objects }: Repository,
  head: string | undefined,
  tree: string,
): Promise<StartingPoint> {
  const uncommitted = (await diffTrees(objects, head, tree)).map(({ path }) => path);
  if (head && uncommitted.length === 0) return { commit: head, uncommitted };
  return {
    commit: await writeSnapshot(objects, tree, head ? [head] : [], 'Documents, before they are committed'),
    uncommitted,
  };
}

/** Makes the branch and commits the Spec, where either is still to be done. Returns the branch's head. */
export async function takeStartingPoint(
  run: Run,
  { slug, folder }: SpecLocation,
  destination: Destination,
  start: StartingPoint,
): Promise<string> {
  const { branch, head } = destination;
  const isKnown = head && (await run.project.repository.objects.find(`${head}:${posix.join(folder, MANIFEST)}`));
  const commit = await enterDestination(run, destination, start, `docs: ${isKnown ? 'update' : 'add'} spec ${slug}`);
  if (commit !== head) run.note(`committed the Spec ${slug} to ${branch}`);
  return commit;
}

/** Makes the branch, and commits the starting point's documents under `subject`. Returns the branch's head. */
export async function enterDestination(
  run: Run,
  destination: Destination,
  start: StartingPoint,
  subject = 'docs: add documents',
): Promise<string> {
  const { repository } = run.project;
  const { branch, head, inCheckout, isNew } = destination;
  let commit = start.commit;
  if (commit !== head) commit = await commitUnjudged(run, head, await treeOf(repository.objects, commit), { subject });
  await assertUnmoved(repository, destination);
  if (isNew && inCheckout) await switchToNewBranch(repository, branch);
  if (inCheckout) await restorePaths(repository, commit, start.uncommitted, 'staged');
  if (isNew || commit !== head) await updateRefs(repository, new Map([[`refs/heads/${branch}`, commit]]));

  if (isNew) run.note(inCheckout ? `created and switched to branch ${branch}` : `created branch ${branch}`);
  return commit;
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

/** The checks on entry can take long enough for someone to commit, or to switch branches. */
async function assertUnmoved(repository: Repository, { branch, head, inCheckout, isNew }: Destination): Promise<void> {
  const expected = inCheckout || !isNew ? head : undefined;
  if ((await resolveCommit(repository.objects, inCheckout ? 'HEAD' : `refs/heads/${branch}`)) === expected) return;
  throw new RoundfixError('preflight', `${inCheckout ? 'HEAD' : branch} moved while the Run was starting`, {
    hint: 'Run the same command again.',
  });
}
