import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, type Stats, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RoundfixError } from '../../system/errors.ts';
import { claimLock, linkExclusively } from '../../system/lock.ts';
import { sideBySide } from '../../system/side-by-side.ts';
import { ownToken } from '../../system/watchdog.ts';
import { resolveCommit } from '../commits.ts';
import { type GitPlace, git, NO_HOOKS } from '../git.ts';
import { fromRaw } from '../trees.ts';
import { at, duplicate, fingerprint, flush, flushAside, lookAt, moveInto, nulList, pruneAbove } from './files.ts';
import { INDEX_LOCK_TEXT, INTENT, type Intent, OWNER, type Site, writeFolder } from './site.ts';
import { clearWrite, undoWrite } from './undo.ts';

/** One file of a write. Unless it is removed, its new content waits at the same raw path under `staged`. */
interface Replacement {
  path: string;
  /** What was there when the write was decided on. If that has changed by its turn, the whole write is taken back. */
  found: Stats | undefined;
  removes?: boolean;
}

export interface WritePlan {
  files: readonly Replacement[];
  /** Installs the draft's copy of the index. This runs first, once the files are in place. */
  index?(): Promise<unknown>;
  /** The last step, which moves HEAD's branch to `to`. Once it has, the write counts as done. */
  move?: { to: string; run(): Promise<void> };
}

const INDEX_PATIENCE_MS = 3000;

/** Where a write is prepared. Nothing that is done here touches the checkout. */
export class Draft {
  readonly staged: string;

  constructor(readonly folder: string) {
    this.staged = join(folder, 'new');
    for (const name of ['new', 'old']) mkdirSync(join(folder, name), { recursive: true });
  }

  /** `place`, with an empty index of its own. */
  withEmptyIndex(place: GitPlace): GitPlace {
    return { cwd: place.cwd, env: { ...place.env, GIT_INDEX_FILE: join(this.folder, 'small-index') } };
  }

  /** Takes git's lock on the checkout's index until the write is over, and returns `place` with a copy of that index. */
  async withIndex(place: GitPlace & { gitDir: string }): Promise<GitPlace> {
    const [index, text] = [join(place.gitDir, 'index'), join(this.folder, 'lock-text')];
    writeFileSync(text, INDEX_LOCK_TEXT);
    // An editor's `git status` holds the lock for a moment now and then.
    for (let waited = 0; !linkExclusively(text, `${index}.lock`); waited += 50) {
      if (waited < INDEX_PATIENCE_MS) await sleep(50);
      else {
        throw new RoundfixError('infrastructure', `git is at work in this checkout: ${index}.lock exists`, {
          hint: 'If no git is running, delete that file. Then run the same command again.',
        });
      }
    }
    // Git replaces an index and never writes into one, so second names for it are as good as copies.
    for (const name of existsSync(index) ? ['index', 'old-index'] : []) duplicate(index, join(this.folder, name));
    return { cwd: place.cwd, env: { ...place.env, GIT_INDEX_FILE: join(this.folder, 'index') } };
  }

  /** Stages these files as `place`'s index has them. This is where filters run, and where the disk can fill up. */
  async stageFromIndex(place: GitPlace, paths: readonly string[]): Promise<void> {
    if (paths.length === 0) return;
    const prefix = place.cwd === this.staged ? [] : [`--prefix=${this.staged}/`];
    const args = ['checkout-index', ...prefix, '--ignore-skip-worktree-bits', '-z', '--stdin'];
    await git(place, args, { input: nulList(paths), config: NO_HOOKS, supervision: 'family' });
  }
}

/**
 * The one way to change the user's files and index: all of it or none, however the process ends. `prepare` makes the new
 * files aside. Then the old ones and the intent are made durable, and only then is each file swapped by a rename.
 */
export async function writeCheckout(site: Site, prepare: (draft: Draft) => Promise<WritePlan>): Promise<void> {
  const folder = writeFolder(site);
  const claim = claimLock(join(folder, OWNER), 'write');
  if (claim.kind === 'busy') {
    throw new RoundfixError('infrastructure', `this checkout is being written by pid ${claim.owner.pid}`, {
      hint: 'Run the same command again.',
    });
  }
  try {
    await undoWrite(site);
    const draft = new Draft(join(folder, ownToken));
    const plan = await prepare(draft);
    await recordIntent(site, draft, plan);
    await carryOut(site, draft, plan);
    clearWrite(site);
  } catch (error) {
    // Should this fail too, the intent stays for the next command.
    await undoWrite(site);
    throw error;
  } finally {
    claim.release();
  }
}

async function recordIntent(site: Site, { folder, staged }: Draft, plan: WritePlan): Promise<void> {
  for (const [position, { path, found, removes }] of plan.files.entries()) {
    if (found) duplicate(at(site.root, path), join(folder, 'old', String(position)));
    if (!removes) keepPermissions(found, staged, path);
  }
  // A file system serves flushes that wait together with one write to its journal.
  const files = await sideBySide(plan.files, async ({ path, found, removes }) => {
    if (!removes) await flushAside(at(staged, path));
    return { path, hadFile: found !== undefined, written: removes ? undefined : await fingerprint(staged, path) };
  });
  const head = site.repository && (await resolveCommit(site.repository.objects, 'HEAD'));
  const intent: Intent = { work: ownToken, head, to: plan.move?.to, replacesIndex: plan.index !== undefined, files };
  const draft = join(folder, INTENT);
  writeFileSync(draft, JSON.stringify(intent));
  for (const path of [draft, join(folder, 'old'), folder]) flush(path);
  renameSync(draft, join(writeFolder(site), INTENT));
  flush(writeFolder(site));
}

/** A file that only its owner could read stays so. */
function keepPermissions(found: Stats | undefined, staged: string, path: string): void {
  const fresh = lookAt(staged, path);
  if (!found?.isFile() || !fresh?.isFile()) return;
  const plain = found.mode & 0o666;
  chmodSync(at(staged, path), fresh.mode & 0o100 ? plain | 0o100 | ((plain & 0o044) >> 2) : plain);
}

async function carryOut({ root, repository }: Site, { folder, staged }: Draft, plan: WritePlan): Promise<void> {
  const removed = plan.files.filter(({ removes }) => removes);
  for (const { path, found, removes } of [...removed, ...plan.files.filter((file) => !file.removes)]) {
    const now = lookAt(root, path);
    if (signature(now?.isDirectory() ? undefined : now) !== signature(found)) {
      throw new RoundfixError('failed', `${fromRaw(path)} changed while it was about to be written`, {
        hint: 'Run the same command again.',
      });
    }
    if (!removes) moveInto(root, path, at(staged, path));
    else if (found) rmSync(at(root, path));
  }
  for (const { path } of removed) pruneAbove(root, path);
  for (const parent of new Set(plan.files.map(({ path }) => posix.dirname(path)))) flush(at(root, parent));
  if (plan.index && repository) {
    await plan.index();
    flush(join(folder, 'index'));
    renameSync(join(folder, 'index'), join(repository.gitDir, 'index'));
  }
  await plan.move?.run();
}

const signature = (stats: Stats | undefined): string => (stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : '');
