import { constants, copyFileSync, lstatSync, readlinkSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { errorCode } from '../system/errors.ts';
import { readIfExists } from '../system/files.ts';
import { withRulesFor } from './agent-files.ts';
import { mayNameItsTree, readScript, relocateLink, relocateScript } from './relocation.ts';
import { remove } from './removal.ts';

export interface FileCopy {
  source: string;
  /** The top of the tree that it comes from. */
  origin: string;
  /** Its place in the tree. */
  path: string;
  isLink: boolean;
  mtimeMs: number;
  /** Any text in it may name its tree, whatever the file is called. */
  namesItsTree?: boolean;
}

// Without EXCL the new file is truncated first, and ext4 then writes it to disk as soon as it is closed.
const HOW = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

/** Copies a file to the tree at `root`, so that what led into its own tree leads into that one. */
export function copyFile(file: FileCopy, root: string): void {
  const { source, origin, path } = file;
  const target = `${root}/${path}`;
  try {
    if (file.isLink) return void symlinkSync(relocateLink(path, readlinkSync(source), origin, root), target);
    copyFileSync(source, target, HOW);
    adapt(file, root);
  } catch (error) {
    // The user may have removed it since it was listed, or be unable to read it. Or two names are one on this disk.
    if (!['ENOENT', 'EACCES', 'EEXIST'].includes(errorCode(error) ?? '')) throw error;
  }
}

function adapt({ origin, path, mtimeMs, namesItsTree }: FileCopy, root: string): void {
  const target = `${root}/${path}`;
  const script = namesItsTree ? readScript(target, Infinity) : mayNameItsTree(path) && readScript(target);
  const moved = script && relocateScript(script, origin, root);
  if (moved && moved !== script) rewrite(target, Buffer.from(moved, 'latin1'));
  const settings = withRulesFor(path, () => readIfExists(target), origin, root);
  if (settings) rewrite(target, settings);
  // Build tools and Python's bytecode go by mtimes.
  utimesSync(target, mtimeMs / 1000, mtimeMs / 1000);
}

/** By replacing it, since it may be read-only. */
function rewrite(path: string, content: string | Buffer): void {
  const { mode } = lstatSync(path);
  remove(path);
  writeFileSync(path, content, { mode });
}
