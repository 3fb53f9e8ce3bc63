import { readdirSync } from 'node:fs';
import { MODE } from '../git/trees.ts';
import { ifExists } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import type { Outline } from './outline.ts';
import { ensureFolder, removeEntry } from './removal.ts';

/**
 * Removes everything under `root` but the tree's own paths and those in `kept`. Unlike `git clean`, it costs no
 * process, heeds no ignore file, and also removes a `.git` that was made inside a tracked folder.
 */
export function sweep(root: string, tree: Outline, kept: readonly string[]): void {
  const keep = new Set(kept);
  const onTheWay = new Set(kept.flatMap(ancestorsOf));
  function visit(prefix: string, folder: Outline | undefined): void {
    const here = `${root}/${prefix}`.slice(0, -1);
    // Only a folder whose name is not UTF-8 cannot be read under the name that we have for it.
    if (!prefix.includes('\uFFFD')) ensureFolder(here);
    for (const entry of ifExists(() => readdirSync(here, { withFileTypes: true })) ?? []) {
      const path = prefix + entry.name;
      if (keep.has(path)) continue;
      const inner = folder?.folders.get(entry.name);
      const file = folder?.files.get(entry.name);
      if (entry.isDirectory() && (inner || onTheWay.has(path))) visit(`${path}/`, inner);
      else if (!file || file.mode === MODE.gitlink || entry.isDirectory()) removeEntry(here, entry.name);
    }
  }
  visit('', tree);
}
