import { copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../system/files.ts';
import { type GitPlace, git } from './git.ts';
import type { Repository } from './repository.ts';
import { type Change, MODE } from './trees.ts';

const LARGEST_POINTER = 1024;
const POINTER = /^version https:\/\/git-lfs\.[^\n]+\n(?:ext-[^\n]+\n)*oid sha256:([0-9a-f]{64})\n/;

/** For a file in Git LFS a patch holds only a pointer. This copies what the new pointers stand for into `folder`. */
export async function exportLargeFiles(
  { objects, commonDir }: Repository,
  changes: readonly Change[],
  folder: string,
): Promise<void> {
  const store = join(commonDir, 'lfs', 'objects');
  if (!existsSync(store)) return;
  for (const { after } of changes) {
    if (!after || after.mode === MODE.gitlink || ((await objects.find(after.id))?.size ?? 0) > LARGEST_POINTER)
      continue;
    const [, id] = POINTER.exec((await objects.get(after.id)).content.toString()) ?? [];
    const content = id && join(store, id.slice(0, 2), id.slice(2, 4), id);
    if (!content || !existsSync(content)) continue;
    mkdirSync(folder, { recursive: true });
    copyFileSync(content, join(folder, id));
  }
}

/** Hands them to Git LFS, which files each under its own digest: one that was altered is simply not found. */
export async function importLargeFiles(place: GitPlace, folder: string): Promise<void> {
  for (const name of listFolder(folder))
    await git(place, ['lfs', 'clean'], { input: readFileSync(join(folder, name)) });
}
