import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ifExists, listFolder, readIfExists } from '../system/files.ts';
import { isAlive, ownRecord, readOwner } from '../system/lock.ts';
import type { Repository } from './repository.ts';

/** Git takes its locks within this time of being asked to update a ref, and holds them for less. */
const UPDATE_MS = 5000;

const marksOf = ({ commonDir }: Repository): string => join(commonDir, 'roundfix-updates');

/**
 * Runs `update`, in which git changes `refs`. A git that is killed leaves its lock files, names no owner in them, and
 * then refuses every later update. So a mark says for that moment that they are ours.
 */
export async function whileUpdatingRefs<T>(
  repository: Repository,
  refs: readonly string[],
  update: () => Promise<T>,
): Promise<T> {
  await clearDeadRefLocks(repository);
  const mark = join(marksOf(repository), randomUUID());
  const isThere = ifExists(() => statSync(repository.commonDir));
  if (isThere) mkdirSync(marksOf(repository), { recursive: true });
  try {
    writeFileSync(mark, JSON.stringify({ ...ownRecord('refs'), locks: locksFor(repository, refs) }));
    return await update();
  } finally {
    rmSync(mark, { force: true });
  }
}

/** Removes the lock files that git made while it worked for a Roundfix that died. */
export async function clearDeadRefLocks(repository: Repository): Promise<void> {
  for (const mark of listFolder(marksOf(repository)).map((name) => join(marksOf(repository), name))) {
    const [owner, marked] = [readOwner(mark), modified(mark)];
    if (!owner || marked === undefined || isAlive(owner)) continue;
    // A mark that is still empty may be a live one's, and covers no lock.
    if (!readIfExists(mark) && Date.now() - marked < UPDATE_MS) continue;
    const listed = 'locks' in owner && Array.isArray(owner.locks) ? owner.locks : [];
    const locks = listed.map((lock) => join(repository.commonDir, String(lock)));
    const isOurs = (lock: string): boolean => {
      const made = modified(lock);
      return made !== undefined && made >= marked && made < marked + UPDATE_MS;
    };
    // The git may have outlived its owner, and be about to finish.
    while (locks.some((lock) => isOurs(lock) && Math.abs(Date.now() - (modified(lock) ?? 0)) < 1000)) await sleep(50);
    for (const lock of locks.filter(isOurs)) rmSync(lock, { force: true });
    rmSync(mark, { force: true });
  }
}

/** Relative to the common git directory, in either of the formats that git keeps refs in. */
function locksFor({ gitDir, commonDir }: Repository, refs: readonly string[]): string[] {
  const own = gitDir.startsWith(`${commonDir}/`) ? gitDir.slice(commonDir.length + 1) : '.';
  const table = 'reftable/tables.list.lock';
  const ofCheckout = ['HEAD.lock', 'ORIG_HEAD.lock', table].map((name) => join(own, name));
  return [...refs.map((ref) => `${ref}.lock`), 'packed-refs.lock', 'packed-refs.new', table, ...ofCheckout];
}

const modified = (path: string): number | undefined => ifExists(() => statSync(path).mtimeMs);
