import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { listFolder } from '../system/files.ts';

export interface CopiedFile {
  bytes: Buffer;
  executable: boolean;
}

/** What git itself keeps in its folder, and the stores of other tools, which no filter reads. */
const NOT_A_FILTERS =
  /^([A-Z_]+|config(\..*)?|description|index|sharedindex\..*|packed-refs|shallow|commondir|gitdir|gc\..*|.*\.lock|objects|refs|reftable|logs|info|hooks|branches|remotes|modules|worktrees|rr-cache|rebase-\w+|sequencer|fsmonitor.*|lfs|annex|svn)$|credential|token/;
const LARGEST = 256 * 1024;
const MOST_FILES = 50;

/** The keys and scripts that a filter such as git-crypt's keeps in `.git`. Copies, since locking deletes a key. */
export function readFilterFiles({ gitDir, commonDir }: Repository): Record<string, CopiedFile> {
  const entries = [...new Set([commonDir, gitDir])].flatMap((folder) =>
    listFolder(folder)
      .filter((name) => !NOT_A_FILTERS.test(name))
      .flatMap((name) => {
        const paths = smallFiles(folder, name);
        return paths.length > MOST_FILES ? [] : paths.map((path) => [path, read(join(folder, path))]);
      }),
  );
  return Object.fromEntries(entries);
}

function smallFiles(folder: string, path: string): string[] {
  const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
  if (stats?.isDirectory())
    return listFolder(join(folder, path)).flatMap((name) => smallFiles(folder, `${path}/${name}`));
  return stats?.isFile() && stats.size <= LARGEST ? [path] : [];
}

function read(path: string): CopiedFile {
  return { bytes: readFileSync(path), executable: (lstatSync(path).mode & 0o100) !== 0 };
}
