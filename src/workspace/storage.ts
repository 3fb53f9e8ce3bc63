import { existsSync, lstatSync, readdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isRunId } from '../journal/run-folder.ts';
import { isDiskFull } from '../system/errors.ts';
import { ifExists, listFolder, unlessDiskIsFull } from '../system/files.ts';
import { liveOwnerOf } from '../system/lock.ts';
import { INSTALLS_FOLDER } from './dependencies/supplier.ts';
import { poolFolders } from './location.ts';
import { remove } from './removal.ts';
import { claimIdleSlot, lockOf, readUnsaved, writeUnsaved } from './slots.ts';

/** A folder that Roundfix keeps to be quick next time. */
export interface KeptFolder {
  folder: string;
  kind: 'workspace' | 'repair-copy' | 'install';
  /** Only an idle one may be removed. An unsaved one holds the only copy of some of `run`'s work. */
  state: 'idle' | 'in-use' | 'unsaved';
  run?: string;
  lastUsed: Date;
}

/** The workspaces, repair copies and stored installs of the project whose main checkout is `mainRoot`. */
export function listKeptFolders(location: string, mainRoot: string): KeptFolder[] {
  return poolFolders(location, mainRoot).flatMap(listPool);
}

function listPool(pool: string): KeptFolder[] {
  const slots = listFolder(pool)
    .filter((name) => /^(agent|check|repair)-\w+$/.test(name))
    .map((name) => describeSlot(join(pool, name), name.startsWith('repair') ? 'repair-copy' : 'workspace'));
  // Any live workspace may be reading from any install.
  const state = slots.some((slot) => slot.state === 'in-use') ? 'in-use' : 'idle';
  const installs = listFolder(join(pool, INSTALLS_FOLDER)).map((name): KeptFolder => {
    const folder = join(pool, INSTALLS_FOLDER, name);
    return { folder, kind: 'install', state, lastUsed: modified(folder) };
  });
  return [...slots, ...installs];
}

function describeSlot(folder: string, kind: KeptFolder['kind']): KeptFolder {
  const [owner, run] = [liveOwnerOf(lockOf(folder)), readUnsaved(folder)?.run ?? runWithPins(folder)];
  const state = owner ? 'in-use' : run ? 'unsaved' : 'idle';
  return { folder, kind, state, run, lastUsed: modified(folder) };
}

const pinsOf = (folder: string): string => join(folder, 'store', '.git', 'refs', 'roundfix');

/** A repair pins its work in its copy's own store, until it has a patch to hold. */
function runWithPins(folder: string): string | undefined {
  const refs = ifExists(() => readdirSync(pinsOf(folder), { recursive: true, encoding: 'utf8' })) ?? [];
  return refs
    .map((ref) => basename(ref))
    .filter(isRunId)
    .sort()
    .at(-1);
}

/** Makes an unsaved folder idle, so that the work in it will be lost. */
export function abandonWork({ folder }: KeptFolder): void {
  writeUnsaved(folder, undefined);
  remove(pinsOf(folder));
}

const modified = (path: string): Date => lstatSync(path, { throwIfNoEntry: false })?.mtime ?? new Date(0);

/** False if it is not idle, or has been taken since it was listed. */
export async function removeKeptFolder({ folder, kind, state }: KeptFolder): Promise<boolean> {
  if (state !== 'idle') return false;
  const slot = kind === 'install' ? { release() {} } : await claimIdleSlot(folder, folder).catch(unlessFull);
  if (slot === 'full') return removeUnlocked(folder);
  try {
    if (slot) remove(folder);
    return slot !== undefined;
  } finally {
    slot?.release();
  }
}

function unlessFull(error: unknown): 'full' {
  if (isDiskFull(error)) return 'full';
  throw error;
}

/** A lock takes space, so on a full disk nobody else can take one either. The folder is renamed before any is freed. */
function removeUnlocked(folder: string): boolean {
  if (describeSlot(folder, 'workspace').state !== 'idle') return false;
  const aside = `${folder}_gone`;
  unlessDiskIsFull(() => renameSync(folder, aside));
  remove(existsSync(aside) ? aside : folder);
  return true;
}

/** The bytes of the files under `path` that can be seen. It walks them all, so ask only when it is to be shown. */
export function sizeOf(path: string): number {
  try {
    const stats = lstatSync(path);
    return stats.isDirectory() ? listFolder(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0) : stats.size;
  } catch {
    // It has just gone, or a test left it unreadable.
    return 0;
  }
}
