import { randomBytes } from 'node:crypto';
import {
  closeSync,
  constants,
  ftruncateSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { errorCode, isDiskFull } from './errors.ts';

/** The result of `read`, or undefined where its path does not exist. */
export function ifExists<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** The result of `write`, or undefined where there is no room for it. */
export function unlessDiskIsFull<T>(write: () => T): T | undefined {
  try {
    return write();
  } catch (error) {
    if (isDiskFull(error)) return undefined;
    throw error;
  }
}

/** Asking first is ten times cheaper than the error. */
const isThere = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;

export function readIfExists(path: string): string | undefined {
  return ifExists(() => (isThere(path) ? readFileSync(path, 'utf8') : undefined));
}

/** A folder's entries in name order; none where it does not exist. */
export function listFolder(path: string): string[] {
  return ifExists(() => (isThere(path) ? readdirSync(path).sort() : [])) ?? [];
}

/** Replaces a file all at once, keeping its mode and any symlink to it, and creating its folder. */
export function writeAtomic(path: string, content: string | Uint8Array): void {
  const target = ifExists(() => realpathSync(path)) ?? path;
  const temporary = draftFor(target);
  try {
    writeFileSync(temporary, content, { mode: ifExists(() => statSync(target).mode) });
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Writes over a file of our own where it is, which ext4 does several times faster than it replaces or empties one. */
export function overwrite(path: string, content: string | Uint8Array): void {
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW);
  try {
    writeFileSync(file, content);
    ftruncateSync(file, Buffer.byteLength(content));
  } finally {
    closeSync(file);
  }
}

/** A name beside `path` under which to write it first. This makes their folder. */
export function draftFor(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  return `${path}.${randomBytes(4).toString('hex')}.tmp`;
}

/** Removes what a `writeAtomic` of `path` left beside it by being killed. Call it only as the file's one writer. */
export function removeTornWrites(path: string): void {
  const isTorn = (name: string): boolean => name.replace(/\.[0-9a-f]{8}\.tmp$/, '\0') === `${basename(path)}\0`;
  for (const name of listFolder(dirname(path)).filter(isTorn)) rmSync(join(dirname(path), name));
}

/** Whether `path` is `folder` or lies under it, going by the names alone. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith('../') && !isAbsolute(way);
}
