import { existsSync, mkdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { RoundfixError, toRoundfixError } from '../system/errors.ts';
import { someOf } from '../system/text.ts';
import { currentBranch, isAncestor } from './branches.ts';
import { type Compared, compareFiles, isSameEntry, obstaclesTo, readIndex } from './checkout/compare.ts';
import { at } from './checkout/files.ts';
import { type Draft, type WritePlan, writeCheckout } from './checkout/write.ts';
import { resolveCommit } from './commits.ts';
import { type GitPlace, git, NO_HOOKS, splitNul } from './git.ts';
import { whileUpdatingRefs } from './ref-locks.ts';
import type { Repository } from './repository.ts';
import { type Change, diffRawTrees, fromRaw, MODE, type TreeEntry } from './trees.ts';

type FastForward =
  | { kind: 'done' }
  /** Nothing was changed. Unless something of the user's `isInTheWay`, the machine failed, as with a full disk. */
  | { kind: 'refused'; message: string; isInTheWay: boolean };

const QUIET = { ...NO_HOOKS, 'maintenance.auto': 'false', 'submodule.recurse': 'false' };

const inTheWay = (message: string): RoundfixError => new RoundfixError('preflight', message);

/** Moves a branch forward, and the checkout's files with it where it is checked out here. It overwrites nothing. */
export async function fastForward(repository: Repository, branch: string, commit: string): Promise<FastForward> {
  const ref = `refs/heads/${branch}`;
  try {
    if ((await currentBranch(repository)) === branch) {
      await writeCheckout({ root: repository.root, repository }, (draft) => plan(repository, draft, ref, commit));
    } else {
      const args = ['fetch', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '.', `${commit}:${ref}`];
      const { code, stderr } = await whileUpdatingRefs(repository, [ref], () =>
        git(repository, args, { config: QUIET, expect: 'any', supervision: 'atomic' }),
      );
      if (code !== 0) throw inTheWay(stderr);
    }
    return { kind: 'done' };
  } catch (thrown) {
    const { kind, message } = toRoundfixError(thrown);
    return { kind: 'refused', message, isInTheWay: kind === 'preflight' };
  }
}

/** What `git merge --ff-only` does, in steps that can be taken back. */
async function plan(repository: Repository, draft: Draft, ref: string, commit: string): Promise<WritePlan> {
  const { root, gitDir, objects } = repository;
  const indexed = await draft.withIndex(repository);
  const [from, to = commit] = await Promise.all([resolveCommit(objects, ref), resolveCommit(objects, commit)]);
  if (from && !(await isAncestor(repository, from, to))) {
    if (await isAncestor(repository, to, from)) return { files: [] };
    throw inTheWay(`${ref} has commits of its own, so it cannot be fast-forwarded`);
  }
  for (const marker of ['MERGE_HEAD', 'CHERRY_PICK_HEAD']) {
    if (await objects.find(marker)) throw inTheWay(`a merge or cherry-pick is in progress (${marker} exists)`);
  }
  const changes = await diffRawTrees(objects, from, to);
  const files = await filesToWrite(repository, draft, changes);

  const merged = await git(indexed, ['read-tree', '-m', '-i', ...(from ? [from] : []), to], {
    config: QUIET,
    expect: 'any',
  });
  if (merged.code !== 0) throw new RoundfixError('failed', merged.stderr);
  // Git prefers the attributes in the folder to those in the index, and the folder's are about to be replaced.
  const hasNewRules = changes.some(({ path }) => posix.basename(path) === '.gitattributes');
  const aside: GitPlace = { cwd: draft.staged, env: { ...indexed.env, GIT_DIR: gitDir, GIT_WORK_TREE: draft.staged } };
  const written = files.flatMap(({ path, after }) => (after ? path : []));
  await draft.stageFromIndex(hasNewRules ? aside : indexed, written);

  return {
    files: files.map(({ path, found, after }) => ({ path, found, removes: !after })),
    async index() {
      for (const { path, after } of changes)
        if (after?.mode === MODE.gitlink) mkdirSync(at(root, path), { recursive: true });
      const options = { config: QUIET, expect: 'any' } as const;
      if (existsSync(join(gitDir, 'info', 'sparse-checkout')))
        await git(indexed, ['sparse-checkout', 'reapply'], options);
      await git(indexed, ['update-index', '-q', '--ignore-submodules', '--refresh'], options);
    },
    move: { to, run: () => moveRef(repository, ref, from, to) },
  };
}

/** The changes that the folder still lacks. It throws if one of them would overwrite anything of the user's. */
async function filesToWrite(repository: Repository, draft: Draft, changes: readonly Change[]): Promise<Compared[]> {
  const asFile = (entry?: TreeEntry): TreeEntry | undefined => (entry?.mode === MODE.gitlink ? undefined : entry);
  const index = await readIndex(repository);
  // A path that is staged as it is to be is settled, whatever has been done to its file since.
  const open = changes.filter(({ path, after }) => !isSameEntry(index.get(path), after));
  const staged = open.filter(({ path, before }) => !isSameEntry(index.get(path), before));
  const compared = await compareFiles(
    draft.withEmptyIndex(repository),
    open.flatMap(({ path, ...sides }) => {
      const [before, after] = [asFile(sides.before), asFile(sides.after)];
      return before || after ? { path, before, after } : [];
    }),
  );
  const isLeftOut = ({ path, found }: Compared): boolean => !found && index.get(path)?.tag.toUpperCase() === 'S';
  const files = compared.filter((file) => !isSameEntry(file.now, file.after) && !isLeftOut(file));

  let edited = files.filter(({ now, before }) => now && !isSameEntry(now, before)).map(({ path }) => path);
  if (edited.length > 0) {
    // A file that was committed without its filter reads as edited, though nobody has touched it since its checkout.
    const { bytes } = await git(repository, ['diff-files', '-z', '--name-only', '--ignore-submodules']);
    const touched = new Set(splitNul(bytes.toString('latin1')));
    edited = edited.filter((path) => touched.has(path) || index.get(path)?.tag !== 'H');
  }
  const mine = new Set([...staged.map(({ path }) => path), ...edited, ...obstaclesTo(repository.root, files)]);
  if (mine.size > 0) throw inTheWay(`your uncommitted ${someOf([...mine].map(fromRaw))} would be overwritten`);
  return files;
}

async function moveRef(repository: Repository, ref: string, from: string | undefined, to: string): Promise<void> {
  const input = from ? `update ${ref} ${to} ${from}\nupdate ORIG_HEAD ${from}\n` : `create ${ref} ${to}\n`;
  const args = ['update-ref', '-m', 'roundfix: fast-forward', '--stdin'];
  await whileUpdatingRefs(repository, [ref], () =>
    git(repository, args, { input, config: QUIET, supervision: 'atomic' }),
  );
}
