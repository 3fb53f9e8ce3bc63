import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listFolder, readIfExists, unlessDiskIsFull } from '../../system/files.ts';
import { claimLock } from '../../system/lock.ts';
import { someOf } from '../../system/text.ts';
import { ancestorsOf } from '../../system/tree-paths.ts';
import { resolveCommit } from '../commits.ts';
import { git, NO_HOOKS } from '../git.ts';
import { clearDeadRefLocks } from '../ref-locks.ts';
import type { Repository } from '../repository.ts';
import { diffRawTrees, fromRaw } from '../trees.ts';
import { at, filesUnder, fingerprint, lookAt, moveInto, nulList, pruneAbove, waitingPlace } from './files.ts';
import { INDEX_LOCK_TEXT, INTENT, type Intent, OWNER, type Site, writeFolder } from './site.ts';

const recordsOf = (site: Site): string[] => listFolder(writeFolder(site)).filter((name) => !name.startsWith(OWNER));

/** Takes back a write whose process died, so that no command reads a checkout that is half old and half new. */
export async function recoverCheckout(site: Site, note: (text: string) => void): Promise<void> {
  if (site.repository) await clearDeadRefLocks(site.repository);
  if (recordsOf(site).length === 0) return;
  const claim = unlessDiskIsFull(() => claimLock(join(writeFolder(site), OWNER), 'undo'));
  if (!claim) note('a write to this checkout was cut short, and is taken back once the disk has room');
  if (claim?.kind !== 'owned') return;
  try {
    for (const news of await undoWrite(site)) note(news);
  } finally {
    claim.release();
  }
}

/**
 * Puts back what an unfinished write replaced. It can itself be cut short and repeated. What a person has edited or
 * committed since is theirs, and stays. Call it as the folder's owner; it returns what that person should be told.
 */
export async function undoWrite(site: Site): Promise<string[]> {
  const text = readIfExists(join(writeFolder(site), INTENT));
  const news = text === undefined ? [] : await undo(site, JSON.parse(text));
  clearWrite(site);
  return news;
}

/** Ends a write, done or undone. */
export function clearWrite(site: Site): void {
  const folder = writeFolder(site);
  rmSync(join(folder, INTENT), { force: true });
  if (site.repository && holdsIndex(site.repository)) rmSync(join(site.repository.gitDir, 'index.lock'));
  for (const name of recordsOf(site)) rmSync(join(folder, name), { recursive: true, force: true, maxRetries: 3 });
}

const holdsIndex = ({ gitDir }: Repository): boolean => readIfExists(join(gitDir, 'index.lock')) === INDEX_LOCK_TEXT;

async function undo(site: Site, intent: Intent): Promise<string[]> {
  const { root, repository } = site;
  const work = join(writeFolder(site), intent.work);
  const head = repository && (await resolveCommit(repository.objects, 'HEAD'));
  if (intent.to !== undefined && head === intent.to) return [];

  const moved =
    repository && head && head !== intent.head ? await diffRawTrees(repository.objects, intent.head, head) : [];
  const committed = new Set(moved.map(({ path }) => path));
  const files = intent.files
    .map((file, position) => ({ ...file, copy: `old/${position}` }))
    .filter(({ path }) => !committed.has(path));
  const edited: typeof files = [];
  // New files go first, since an old one may need their place.
  for (const file of files.toSorted((a, b) => Number(a.hadFile) - Number(b.hadFile))) {
    if (!(await putBack(root, work, file))) edited.push(file);
  }
  for (const { path } of files) pruneAbove(root, path);
  if (repository && intent.replacesIndex) await putIndexBack(repository, work, files);

  const news = files.length > 0 ? ['a write to this checkout was cut short, and has been taken back'] : [];
  if (edited.length === 0) return news;
  const keptIn = `${writeFolder(site)}-${intent.work.slice(0, 8)}`;
  const kept = edited.filter(({ hadFile }) => hadFile);
  for (const { path, copy } of kept) {
    mkdirSync(at(keptIn, dirname(path)), { recursive: true });
    renameSync(at(work, copy), at(keptIn, path));
  }
  const names = someOf(edited.map(({ path }) => fromRaw(path)));
  return [...news, `left as edited since: ${names}${kept.length > 0 ? `; what was there before is in ${keptIn}` : ''}`];
}

/** False if what is there now is neither the old file nor ours. */
async function putBack(root: string, work: string, file: Intent['files'][number] & { copy: string }): Promise<boolean> {
  const { path, hadFile, written, copy } = file;
  if (lookAt(root, waitingPlace(path))) rmSync(at(root, waitingPlace(path)));
  const [now, old] = [await fingerprint(root, path), await fingerprint(work, copy)];
  if (now === old || (hadFile && old === undefined)) return true;
  if (now !== undefined && now !== written) return false;
  if (!hadFile) rmSync(at(root, path));
  else if (isBlocked(root, path)) return false;
  else moveInto(root, path, at(work, copy));
  return true;
}

function isBlocked(root: string, path: string): boolean {
  if (lookAt(root, path)?.isDirectory()) return filesUnder(root, path).length > 0;
  return ancestorsOf(path).some((folder) => lookAt(root, folder)?.isDirectory() === false);
}

async function putIndexBack(repository: Repository, work: string, files: Intent['files']): Promise<void> {
  // The new index is still here if the write did not get as far as that.
  if (existsSync(join(work, 'index'))) return;
  const [index, old] = [join(repository.gitDir, 'index'), join(work, 'old-index')];
  if (holdsIndex(repository)) {
    if (existsSync(old)) renameSync(old, index);
  } else if (files.length > 0) {
    // Someone has removed our lock, and may have staged work of their own since.
    await git(repository, ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul'], {
      input: nulList(files.map(({ path }) => path)),
      env: { GIT_LITERAL_PATHSPECS: '1' },
      config: NO_HOOKS,
      supervision: 'atomic',
    });
  }
}
