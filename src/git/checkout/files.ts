import {
  closeSync,
  copyFileSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
} from 'node:fs';
import { open } from 'node:fs/promises';
import { posix } from 'node:path';
import { sha256OfFile } from '../../system/digest.ts';
import { errorCode } from '../../system/errors.ts';
import { ifExists } from '../../system/files.ts';
import { ancestorsOf } from '../../system/tree-paths.ts';

// Every `path` here is a raw path: relative, and Latin-1, a character for each byte, as `diffRawTrees` gives it.

export function at(folder: string, path: string): Buffer {
  return Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(path, 'latin1')]);
}

export const nulList = (rows: readonly string[]): Buffer =>
  Buffer.from(rows.map((row) => `${row}\0`).join(''), 'latin1');

/** What is at `path`. As for git, nothing is beyond a link. */
export function lookAt(root: string, path: string): Stats | undefined {
  const look = (way: string): Stats | undefined => ifExists(() => lstatSync(at(root, way)));
  return ancestorsOf(path).every((folder) => look(folder)?.isDirectory()) ? look(path) : undefined;
}

/** All but the folders at or under `path`. */
export function filesUnder(root: string, path: string): string[] {
  if (!lstatSync(at(root, path)).isDirectory()) return [path];
  return readdirSync(at(root, path), 'latin1').flatMap((name) => filesUnder(root, `${path}/${name}`));
}

/** Names the content and kind of a file or link. Unlike its inode and times, that survives a move to another disk. */
export async function fingerprint(root: string, path: string): Promise<string | undefined> {
  const stats = lookAt(root, path);
  if (stats?.isSymbolicLink()) return `link ${readlinkSync(at(root, path), 'latin1')}`;
  if (!stats?.isFile()) return undefined;
  return `${stats.mode & 0o100 ? 'program' : 'file'} ${await sha256OfFile(at(root, path))}`;
}

/** Waits until a file's bytes, or a folder's names, would survive a power cut. */
export function flush(path: string | Buffer): void {
  if (ifExists(() => lstatSync(path).isSymbolicLink()) !== false) return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } catch (error) {
    unlessUnsupported(error);
  } finally {
    closeSync(descriptor);
  }
}

/** The same for a file or a link, on another thread. */
export async function flushAside(path: Buffer): Promise<void> {
  if (!ifExists(() => lstatSync(path).isFile())) return;
  const file = await open(path, 'r');
  await file
    .sync()
    .catch(unlessUnsupported)
    .finally(() => file.close());
}

/** Some network file systems cannot flush everything. */
function unlessUnsupported(error: unknown): void {
  if (errorCode(error) !== 'EINVAL' && errorCode(error) !== 'ENOTSUP') throw error;
}

/** A second name for the file where that can be had, since it needs no space, and otherwise a copy. */
export function duplicate(from: string | Buffer, to: string | Buffer): void {
  if (lstatSync(from).isSymbolicLink()) {
    symlinkSync(readlinkSync(from, 'buffer'), to);
    return;
  }
  try {
    linkSync(from, to);
  } catch {
    copyFileSync(from, to);
    flush(to);
  }
}

/** Where a file waits beside its place, when it comes from another file system. */
export const waitingPlace = (path: string): string => posix.join(posix.dirname(path), '.roundfix-incoming');

/** Puts `source` at `path` in one step, so that whoever looks finds the old file or the new one, whole. */
export function moveInto(root: string, path: string, source: Buffer): void {
  if (lookAt(root, path)?.isDirectory()) removeEmptyFolders(root, path);
  mkdirSync(at(root, posix.dirname(path)), { recursive: true });
  try {
    renameSync(source, at(root, path));
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    duplicate(source, at(root, waitingPlace(path)));
    renameSync(at(root, waitingPlace(path)), at(root, path));
    rmSync(source);
  }
}

/** It fails on a folder that holds any file. */
function removeEmptyFolders(root: string, folder: string): void {
  for (const entry of readdirSync(at(root, folder), { encoding: 'latin1' })) {
    if (lookAt(root, `${folder}/${entry}`)?.isDirectory()) removeEmptyFolders(root, `${folder}/${entry}`);
  }
  rmdirSync(at(root, folder));
}

/** Removes the folders above `path` that are empty, as git does. */
export function pruneAbove(root: string, path: string): void {
  for (let folder = posix.dirname(path); folder !== '.'; folder = posix.dirname(folder)) {
    try {
      rmdirSync(at(root, folder));
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') return;
    }
  }
}
