// In a small project, starting git takes longer than looking at every file does.
import { lstatSync, mkdirSync, readFileSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { editIndex, type IndexChange, readSmallIndex } from '../git/index-file.ts';
import type { ObjectStore } from '../git/objects.ts';
import { MODE, type TreeEntry } from '../git/trees.ts';
import { overwrite } from '../system/files.ts';
import { remove } from './removal.ts';
import { type Found, findAllFiles, findLinks, type TreeListing } from './tree-listing.ts';

const MOST = { files: 500, changes: 50, bytes: 256 * 1024 };
const PERMISSIONS: Readonly<Record<string, number>> = { [MODE.file]: 0o666, [MODE.executable]: 0o777 };
/** A name that means the same on every file system, and is neither `..` nor `.git`. */
const PLAIN_NAME = /^(?!\.git$)[\w@+ .-]*[\w@+-]$/i;

/**
 * Does what `git read-tree --reset -u` would in a folder that has been swept, where that comes to writing a few plain
 * files whose bytes git would not convert. Otherwise it changes nothing, and returns false.
 */
export async function makeSmallChanges(
  objects: ObjectStore,
  { folder, index }: { folder: string; index: string },
  tree: TreeListing,
): Promise<boolean> {
  const written = statSync(index, { throwIfNoEntry: false });
  if (!written || written.size > MOST.bytes) return false;
  const bytes = readFileSync(index);
  const entered = readSmallIndex(bytes, objects.algorithm, MOST.files);
  // Where case does not count, the link `a` would lead the file `A/b` out of the folder.
  if (!entered || findAllFiles(tree).length > MOST.files || findLinks(tree).length > 0) return false;

  const stale: Found[] = [];
  for (const [path, entry] of findAllFiles(tree)) {
    const [known, stats] = [entered.get(path), lstatSync(`${folder}/${path}`, { throwIfNoEntry: false })];
    entered.delete(path);
    const seemsUnchanged = stats && known?.id === entry.id && known.mode === entry.mode && known.isAsEntered(stats);
    // An edit within the clock's tick in which the index was written may have left the stat data as they were.
    const isUnchanged =
      seemsUnchanged && (stats.ctimeMs < written.mtimeMs || (await holds(objects, `${folder}/${path}`, stats, entry)));
    if (!isUnchanged) stale.push([path, entry]);
  }
  if (stale.length > MOST.changes || !stale.every(isPlainFile)) return false;
  const contents = await Promise.all(stale.map(([, { id }]) => smallBlob(objects, id)));
  if (!contents.every((content) => content !== undefined)) return false;

  const changes: IndexChange[] = [...entered.keys()].map((path) => ({ path }));
  for (const [at, [path, after]] of stale.entries()) {
    const place = `${folder}/${path}`;
    remove(place);
    mkdirSync(dirname(place), { recursive: true });
    writeFileSync(place, contents[at] ?? '', { flag: 'wx', mode: PERMISSIONS[after.mode] });
    changes.push({ path, after, stats: lstatSync(place, { bigint: true }) });
  }
  if (changes.length === 0) return true;
  changes.sort((a, b) => (a.path < b.path ? -1 : 1));
  overwrite(index, editIndex(bytes, changes, objects.algorithm) ?? '');
  return true;
}

function isPlainFile([path, { mode }]: Found): boolean {
  return mode in PERMISSIONS && path.split('/').every((name) => PLAIN_NAME.test(name));
}

async function holds(objects: ObjectStore, place: string, stats: Stats, entry: TreeEntry): Promise<boolean> {
  const isOpen = (stats.mode & 0o700) === (entry.mode === MODE.executable ? 0o700 : 0o600);
  return stats.isFile() && isOpen && (await smallBlob(objects, entry.id))?.equals(readFileSync(place)) === true;
}

async function smallBlob(objects: ObjectStore, id: string): Promise<Buffer | undefined> {
  const found = await objects.find(id);
  return found?.type === 'blob' && found.size <= MOST.bytes ? (await objects.get(id)).content : undefined;
}
