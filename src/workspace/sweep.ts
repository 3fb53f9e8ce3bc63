import { lstatSync, readdirSync } from 'node:fs';
import { MODE } from '../git/trees.ts';
import { ifExists } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { ensureFolder, removeEntry } from './removal.ts';
import type { TreeListing } from './tree-listing.ts';
import { stampOf } from './untracked-files.ts';

/** A younger folder might change again and keep its stamp: some file systems count time in steps of two seconds. */
const SETTLED_MS = 2500;

/** For each folder of a tree, the places where it was swept. No name comes or goes there without changing the stamp. */
const swept = new WeakMap<TreeListing, Map<string, { stamp: string; inner: readonly string[] }>>();

/**
 * Removes everything under `root` but the tree's own paths and those in `kept`. Unlike `git clean`, it costs no
 * process, heeds no ignore file, and also removes a `.git` that was made inside a tracked folder.
 */
export function sweep(root: string, tree: TreeListing, kept: readonly string[]): void {
  const keep = new Set(kept);
  const onTheWay = new Set(kept.flatMap(ancestorsOf));

  function visit(prefix: string, folder: TreeListing | undefined): void {
    const here = `${root}/${prefix}`.slice(0, -1);
    // Only a folder whose name is not UTF-8 cannot be read under the name that we have for it.
    if (!prefix.includes('\uFFFD')) ensureFolder(here);
    const clear = (): string[] => removeStrays(here, prefix, folder);
    const isAllTracked = folder && prefix !== '' && !onTheWay.has(prefix.slice(0, -1));
    for (const name of isAllTracked ? unlessUnchanged(here, folder, clear) : clear()) {
      visit(`${prefix}${name}/`, folder?.folders.get(name));
    }
  }

  /** Returns the folders that stay, which are still to be swept. */
  function removeStrays(here: string, prefix: string, folder: TreeListing | undefined): string[] {
    const inner: string[] = [];
    for (const entry of ifExists(() => readdirSync(here, { withFileTypes: true })) ?? []) {
      const path = prefix + entry.name;
      if (keep.has(path)) continue;
      const file = folder?.files.get(entry.name);
      if (entry.isDirectory() && (folder?.folders.has(entry.name) || onTheWay.has(path))) inner.push(entry.name);
      else if (!file || file.mode === MODE.gitlink || entry.isDirectory()) removeEntry(here, entry.name);
    }
    return inner;
  }

  visit('', tree);
}

function unlessUnchanged(here: string, folder: TreeListing, clear: () => string[]): readonly string[] {
  const stats = lstatSync(here, { throwIfNoEntry: false });
  if (!stats || Date.now() - stats.ctimeMs < SETTLED_MS) return clear();
  const stamp = stampOf(stats);
  const last = swept.get(folder)?.get(here);
  if (last?.stamp === stamp) return last.inner;
  const inner = clear();
  swept.set(folder, (swept.get(folder) ?? new Map()).set(here, { stamp, inner }));
  return inner;
}
