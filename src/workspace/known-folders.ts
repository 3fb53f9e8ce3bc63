import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readIfExists, writeAtomic } from '../system/files.ts';
import { ChangeMarker, type MarkedPaths, WORTH_MARKING } from './change-marker.ts';
import { digest } from './slots.ts';
import { knownAs, listUntrackedFiles, sourceOf, summaryOf, type UntrackedFiles } from './untracked-files.ts';

/**
 * As `listUntrackedFiles`, for a caller that has `folder` to itself. What a large folder came to is noted there, and
 * while nothing in it changes, its files are only listed again if somebody asks for them.
 */
export async function recallUntrackedFiles(
  root: string,
  paths: readonly string[],
  folder: string,
): Promise<UntrackedFiles[]> {
  mkdirSync(folder, { recursive: true });
  const found: UntrackedFiles[] = [];
  for (const path of paths) {
    const [source, note] = [sourceOf(root, path), join(folder, digest(path))];
    const marked = (label: string): MarkedPaths => ({ paths: [source], label: `${source} ${label}` });
    const noted = existsSync(note) && readIfExists(note);
    if (noted && (await new ChangeMarker(`${note}.seal`).holds(marked(noted)))) {
      found.push(knownAs({ path, source, origin: root }, JSON.parse(noted)));
      continue;
    }
    const since = Date.now();
    for (const files of listUntrackedFiles(root, [path])) {
      found.push(files);
      const summary = summaryOf(files);
      // Another file system may keep another time.
      if (summary.count < WORTH_MARKING || lstatSync(source).dev !== lstatSync(folder).dev) continue;
      writeAtomic(note, JSON.stringify(summary));
      new ChangeMarker(`${note}.seal`).setAt(marked(JSON.stringify(summary)), since);
    }
  }
  return found;
}
