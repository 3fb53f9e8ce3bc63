import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Site } from '../git/checkout/site.ts';
import { readCommit, resolveCommit, writeSnapshot } from '../git/commits.ts';
import { ObjectStore } from '../git/objects.ts';
import { type Repository, withoutGitLocation } from '../git/repository.ts';
import { treeOf } from '../git/trees.ts';
import { digest } from '../system/digest.ts';
import { RoundfixError } from '../system/errors.ts';
import { listFolder, readIfExists, writeAtomic } from '../system/files.ts';
import type { Invocation } from '../system/invocation.ts';
import { CopyWorkspace, SharedCopy } from './copy-workspace.ts';
import { KnownFolders } from './known-folders.ts';
import { inheritSlot } from './location.ts';
import { requireOutside } from './preflight.ts';
import { BLANK_TEMPLATE, type GitTemplate, readGitTemplate, updateGitDirectory } from './private-git.ts';
import { remove } from './removal.ts';
import { requireSandbox } from './sandbox.ts';
import { claimFreeSlot, claimSlot, readUnsaved, type Slot, slotNameOf } from './slots.ts';
import { type TreeListing, treeListingOf } from './tree-listing.ts';
import type { UntrackedFiles } from './untracked-files.ts';
import { pathsBeside, UserFiles } from './user-files.ts';
import type { Workspace, Workspaces } from './workspace.ts';

/** The user's folder as it stands, and one workspace in which to work on it. No file is copied before a checkout. */
export interface IsolatedCopy extends Workspaces {
  /** A repository of our own, which borrows the user's objects. Its `root` is the user's folder. */
  repository: Repository;
  /** The commit that the user is on. */
  head: string | undefined;
  /** A commit of their tracked and untracked files. It stays the same one for as long as they do. */
  base: string;
  tree: TreeListing;
  /** All their other files. */
  ignored: readonly UntrackedFiles[];
  /** Where the workspace is. */
  folder: string;
  /** The user's tracked and untracked files that have changed since. */
  drift(): Promise<string[]>;
  /** From now on each agent gets a further copy, so that several can work at once. */
  keepAgentsApart(): void;
  close(): void;
}

export async function openIsolatedCopy(original: Site, config: Config, invocation: Invocation): Promise<IsolatedCopy> {
  const { root, repository } = original;
  requireOutside(config.worktree.location, root);
  await requireSandbox(config, invocation.env, invocation.signal);
  const folder = inheritSlot(config.worktree.location, repository?.mainRoot ?? root, `repair-${digest(root, 8)}`);
  const slot = await claimSlot(folder, root);
  if (!slot) {
    throw new RoundfixError('preflight', `another repair is running on ${root}`, {
      hint: 'Wait for it, or find it with `roundfix runs list` and end it with `roundfix stop`.',
    });
  }
  try {
    return await fillSlot(slot, original, config, invocation);
  } catch (error) {
    leave(slot);
    throw error;
  }
}

async function fillSlot(slot: Slot, original: Site, config: Config, invocation: Invocation): Promise<IsolatedCopy> {
  const { root, repository: users } = original;
  const known = new KnownFolders(root, join(slot.folder, 'listed'));
  const template = users ? await readGitTemplate(users) : BLANK_TEMPLATE;
  const repository = openStore(join(slot.folder, 'store'), template, original, invocation);
  const { objects } = repository;
  const head = users && (await resolveCommit(users.objects, 'HEAD'));
  const userFiles = new UserFiles(repository);
  const [committed] = await Promise.all([
    head ? treeListingOf(objects, head) : undefined,
    users && userFiles.adoptIndex(users),
  ]);
  const tree = await userFiles.read(committed);
  const ignored = await known.list(pathsBeside(root, tree));

  const survey = { repository, users, template, tree, ignored };
  const workspace = new SharedCopy({ ...slot, release: () => leave(slot) }, survey, config, invocation);
  const pool = dirname(slot.folder);
  const copyIn = (further: Slot): Workspace => new CopyWorkspace(further, survey, config, invocation);
  let isApart = false;
  return {
    repository,
    head,
    base: await baseCommit(repository, head, tree.id),
    tree,
    ignored,
    folder: slot.tree,
    lease: async (role) =>
      isApart && role === 'agent' ? copyIn(await claimFreeSlot(pool, 'repair', root)) : workspace,
    async rescue(folder, run) {
      const home = join(pool, slotNameOf(folder));
      if (readUnsaved(home)?.run !== run || !existsSync(home === slot.folder ? slot.tree : folder)) return undefined;
      if (home === slot.folder) return workspace;
      const further = await claimSlot(home, root);
      return further && copyIn(further);
    },
    keepAgentsApart() {
      isApart = true;
    },
    drift: () => userFiles.changedSince(tree, committed),
    close: () => workspace.close(),
  };
}

function openStore(folder: string, template: GitTemplate, original: Site, { env }: Invocation): Repository {
  const gitDir = join(folder, '.git');
  // What was stored on top of another repository's objects is of no use without them.
  const borrowed = 'objects/info/alternates';
  if (readIfExists(join(gitDir, borrowed)) !== template[borrowed]) remove(folder);
  updateGitDirectory(gitDir, template, 'roundfix');
  for (const name of listFolder(gitDir)) if (name.endsWith('.lock')) remove(join(gitDir, name));
  const place = { cwd: folder, env: withoutGitLocation(env) };
  const { root, repository } = original;
  const mainRoot = repository?.mainRoot ?? root;
  const objects = new ObjectStore(place, gitDir, repository?.objects.algorithm ?? 'sha1');
  return { ...place, root, mainRoot, gitDir, commonDir: gitDir, objects };
}

async function baseCommit({ objects, gitDir }: Repository, head: string | undefined, tree: string): Promise<string> {
  const ref = 'refs/roundfix-base';
  if (head && (await treeOf(objects, head)) === tree) return head;
  const last = await resolveCommit(objects, ref).then((id) => (id ? readCommit(objects, id) : undefined));
  if (last?.tree === tree && last.parents[0] === head) return last.id;
  const base = await writeSnapshot(objects, tree, head ? [head] : [], 'Uncommitted work');
  writeAtomic(join(gitDir, ref), `${base}\n`);
  return base;
}

/** A slot into which nothing was ever copied leaves no trace. */
function leave(slot: Slot): void {
  if (!existsSync(slot.tree)) remove(slot.folder);
  slot.release();
  try {
    rmdirSync(dirname(slot.folder));
  } catch {
    // The pool holds other slots.
  }
}
