import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { editIndex, type IndexChange, isEditable } from '../git/index-file.ts';
import { fromRaw, MODE } from '../git/trees.ts';
import { ifExists, overwrite } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { remove } from './removal.ts';
import { findStale, type IndexedFolder, noteHeldTree, smallBlob } from './stale-files.ts';
import { fileAt, findSubmodules, type TreeListing } from './tree-listing.ts';

const MOST_CHANGES = 50;
const PERMISSIONS: Readonly<Record<string, number>> = { [MODE.file]: 0o666, [MODE.executable]: 0o777 };
/** A name that means the same on every file system, and is neither `..` nor `.git`. */
const PLAIN_NAME = /^(?!\.git$)[\w@+ .-]*[\w@+-]$/i;

/**
 * Does what `git read-tree --reset -u` would in a folder that has been swept, where that comes to writing a few plain
 * files whose bytes git would not convert. Otherwise it changes nothing, and returns false.
 */
export async function makeSmallChanges(place: IndexedFolder, tree: TreeListing): Promise<boolean> {
  const { objects, folder } = place;
  const index = ifExists(() => readFileSync(place.index));
  if (!index || !isEditable(index) || findSubmodules(tree).length > 0) return false;
  const stale = await findStale(place, index, tree);
  if (!stale || stale.length > MOST_CHANGES) return false;
  if (stale.length === 0) return true;

  // The sweep has removed the files that the tree lacks, so only their entries are left to remove.
  const changes = stale.sort().map((path): IndexChange => ({ path, after: fileAt(tree, fromRaw(path)) }));
  const writes = await Promise.all(
    changes.flatMap((change) => {
      const { path, after } = change;
      const mode = after && isPlainPath(folder, path) ? PERMISSIONS[after.mode] : undefined;
      return after ? smallBlob(objects, after.id).then((content) => mode && content && { change, mode, content }) : [];
    }),
  );
  if (!writes.every((write) => !!write)) return false;

  for (const { change, mode, content } of writes) {
    const file = `${folder}/${change.path}`;
    remove(file);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { flag: 'wx', mode });
    change.stats = lstatSync(file, { bigint: true });
  }
  const edited = editIndex(index, changes, objects.algorithm) ?? Buffer.of();
  overwrite(place.index, edited);
  noteHeldTree(edited, tree.id);
  return true;
}

function isPlainPath(folder: string, path: string): boolean {
  // Where case does not count, the link `a` would lead the file `A/b` out of the folder.
  const isNoDetour = (way: string): boolean =>
    lstatSync(`${folder}/${way}`, { throwIfNoEntry: false })?.isDirectory() ?? true;
  return path.split('/').every((name) => PLAIN_NAME.test(name)) && ancestorsOf(path).every(isNoDetour);
}
