import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DEFAULT_LOCATION } from '../config/schema.ts';
import { listFolder } from '../system/files.ts';
import { liveOwnerOf } from '../system/lock.ts';
import { ownToken } from '../system/watchdog.ts';
import { remove } from './removal.ts';
import { lockOf, poolFolder, readUnsaved } from './slots.ts';

/** The project's pool, and after it the one where the first release kept it by default. */
export function poolFolders(location: string, root: string): string[] {
  const isDefault = basename(location) === basename(DEFAULT_LOCATION);
  const former = isDefault ? [join(dirname(location), '.roundfix', 'worktrees')] : [];
  return [location, ...former].map((folder) => poolFolder(folder, root));
}

/** The folder of the slot called `name`. One in the former pool is moved over, since it may hold a repair's work. */
export function inheritSlot(location: string, root: string, name: string): string {
  const [folder = '', former] = poolFolders(location, root).map((pool) => join(pool, name));
  if (!former || existsSync(folder) || !existsSync(former)) return folder;
  if (liveOwnerOf(lockOf(former))) return former;
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  try {
    renameSync(former, folder);
  } catch {
    // It is on another disk.
    return former;
  }
  // Its copies name the folder that it had.
  for (const record of listFolder(folder)) if (record.startsWith('mirrored')) remove(join(folder, record));
  return folder;
}

/** Whether an agent is at work in any project's workspace, or another process is running checks in one. */
export function isAnyoneAtWork(location: string): boolean {
  const pools = listFolder(location).map((name) => join(location, name));
  const slots = pools.flatMap((pool) => listFolder(pool).map((name) => join(pool, name)));
  return slots.some((slot) => {
    const owner = /^(agent|check|repair)-\w+$/.test(basename(slot)) && liveOwnerOf(lockOf(slot));
    if (!owner) return false;
    // A workspace is marked unsaved for just as long as a turn lasts.
    return readUnsaved(slot) !== undefined || (owner.token !== ownToken && !basename(slot).startsWith('agent-'));
  });
}
