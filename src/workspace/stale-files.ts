// Which files of a workspace are not as a tree has them, found without rewriting its index.
import { lstatSync, readFileSync, type Stats, statSync } from 'node:fs';
import { type GitResult, splitNul } from '../git/git.ts';
import { readSmallIndex } from '../git/index-file.ts';
import type { ObjectStore } from '../git/objects.ts';
import { diffRawTrees, MODE, type TreeEntry, toRaw } from '../git/trees.ts';
import { sha256 } from '../system/digest.ts';
import { Recent } from '../system/recent.ts';
import { findAllFiles, type TreeListing } from './tree-listing.ts';

/** A folder, and the index that lies outside it. */
export interface IndexedFolder {
  objects: ObjectStore;
  folder: string;
  index: string;
  git(args: readonly string[]): Promise<GitResult>;
}

/** Up to here, looking at every file takes less time than starting git does. */
const FEW_FILES = 500;
const LARGEST_BLOB = 256 * 1024;

/** The tree that an index holds, by the digest of that index. */
const heldTrees = new Recent<string>(64);

export function noteHeldTree(index: Buffer, tree: string): void {
  heldTrees.keep(sha256(index), tree);
}

/** Raw paths, among them those that only the index has. Undefined where only a checkout can tell. */
export async function findStale(place: IndexedFolder, index: Buffer, tree: TreeListing): Promise<string[] | undefined> {
  return (await lookAtEach(place, index, tree)) ?? askGit(place, index, tree);
}

async function lookAtEach(place: IndexedFolder, index: Buffer, tree: TreeListing): Promise<string[] | undefined> {
  const { objects, folder } = place;
  const entered = readSmallIndex(index, objects.algorithm, FEW_FILES);
  if (!entered || findAllFiles(tree).length > FEW_FILES) return undefined;
  const written = statSync(place.index).mtimeMs;
  const stale: string[] = [];
  for (const [name, entry] of findAllFiles(tree)) {
    const [path, file] = [toRaw(name), `${folder}/${name}`];
    const [known, stats] = [entered.get(path), lstatSync(file, { throwIfNoEntry: false })];
    entered.delete(path);
    const seemsUnchanged = stats && known?.id === entry.id && known.mode === entry.mode && known.isAsEntered(stats);
    // An edit within the clock's tick in which the index was written may have left the stat data as they were.
    if (!seemsUnchanged || (stats.ctimeMs >= written && !(await holds(objects, file, stats, entry)))) stale.push(path);
  }
  return [...stale, ...entered.keys()];
}

async function holds(objects: ObjectStore, file: string, stats: Stats, entry: TreeEntry): Promise<boolean> {
  const isOpen = (stats.mode & 0o700) === (entry.mode === MODE.executable ? 0o700 : 0o600);
  return stats.isFile() && isOpen && (await smallBlob(objects, entry.id))?.equals(readFileSync(file)) === true;
}

/** `diff-files` looks on several threads, where `read-tree` has one. */
async function askGit(
  { objects, git }: IndexedFolder,
  index: Buffer,
  tree: TreeListing,
): Promise<string[] | undefined> {
  const held = heldTrees.get(sha256(index));
  if (held === undefined || !(await objects.find(held))) return undefined;
  const [changes, { bytes }] = await Promise.all([
    diffRawTrees(objects, held, tree.id),
    git(['diff-files', '-z', '--name-only', '--ignore-submodules=none']),
  ]);
  return [...new Set([...changes.map(({ path }) => path), ...splitNul(bytes.toString('latin1'))])];
}

export async function smallBlob(objects: ObjectStore, id: string): Promise<Buffer | undefined> {
  const found = await objects.find(id);
  return found?.type === 'blob' && found.size <= LARGEST_BLOB ? (await objects.get(id)).content : undefined;
}
