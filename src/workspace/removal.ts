import { chmodSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { errorCode } from '../system/errors.ts';

/** Removes whatever is at `path`, even folders that a test left read-only. Links are never followed. */
export function remove(path: string | Buffer): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (!['EACCES', 'EPERM', 'ENOTEMPTY'].includes(errorCode(error) ?? '')) throw error;
    openUp(Buffer.from(path));
    rmSync(path, { recursive: true, force: true });
  }
}

/** Removes an entry that `readdir` named. A name that is not UTF-8 reaches us damaged, so it is looked up again. */
export function removeEntry(folder: string, name: string): void {
  remove(`${folder}/${name}`);
  if (!name.includes('\uFFFD')) return;
  for (const bytes of readdirSync(folder, 'buffer')) {
    if (bytes.toString() === name) remove(Buffer.concat([Buffer.from(`${folder}/`), bytes]));
  }
}

/** Leaves a real, usable folder at `path`, in place of a file or a link. Returns whether it was there before. */
export function ensureFolder(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) {
    if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
    return true;
  }
  if (stats) remove(path);
  mkdirSync(path, { recursive: true });
  return false;
}

function openUp(path: Buffer): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path, 'buffer')) openUp(Buffer.concat([path, Buffer.from('/'), name]));
}
