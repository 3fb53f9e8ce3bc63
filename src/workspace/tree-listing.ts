import type { ObjectStore } from '../git/objects.ts';
import { fromRaw, MODE, type TreeEntry, treeOf } from '../git/trees.ts';
import { Recent } from '../system/recent.ts';

/** A whole tree's names, in memory. */
export interface TreeListing {
  id: string;
  /** Everything but folders: files, links and submodules. */
  files: ReadonlyMap<string, TreeEntry>;
  folders: ReadonlyMap<string, TreeListing>;
}

const TREES_REMEMBERED = 16;

interface Known {
  /** The whole trees that were last asked for. Each keeps its folders alive. */
  trees: Recent<Promise<TreeListing>>;
  folders: Map<string, WeakRef<TreeListing>>;
}

const known = new WeakMap<ObjectStore, Known>();

/** Of a commit or a tree. Successive trees share nearly all their folders, so each folder is read once and remembered by its id. */
export async function treeListingOf(objects: ObjectStore, treeish: string): Promise<TreeListing> {
  const tree = await treeOf(objects, treeish);
  const { trees, folders }: Known = known.get(objects) ?? { trees: new Recent(TREES_REMEMBERED), folders: new Map() };
  known.set(objects, { trees, folders });
  return trees.get(tree) ?? trees.keep(tree, readFolder(objects, folders, tree));
}

async function readFolder(objects: ObjectStore, read: Known['folders'], id: string): Promise<TreeListing> {
  const alive = read.get(id)?.deref();
  if (alive) return alive;
  const files = new Map<string, TreeEntry>();
  const folders: Promise<[string, TreeListing]>[] = [];
  for (const [raw, entry] of (await objects.listing(id)).entries) {
    if (entry.mode !== MODE.tree) files.set(fromRaw(raw), entry);
    else folders.push(readFolder(objects, read, entry.id).then((folder) => [fromRaw(raw), folder]));
  }
  const listing = { id, files, folders: new Map(await Promise.all(folders)) };
  read.set(id, new WeakRef(listing));
  return listing;
}

export function folderAt(listing: TreeListing, path: string): TreeListing | undefined {
  const names = path === '.' ? [] : path.split('/');
  return names.reduce<TreeListing | undefined>((folder, name) => folder?.folders.get(name), listing);
}

export function fileAt(listing: TreeListing, path: string): TreeEntry | undefined {
  const slash = path.lastIndexOf('/');
  return (slash < 0 ? listing : folderAt(listing, path.slice(0, slash)))?.files.get(path.slice(slash + 1));
}

/** Whether something untracked can be put at `path`: the tree has nothing there, and no file or link on the way. */
export function isVacant(listing: TreeListing, path: string): boolean {
  let folder: TreeListing | undefined = listing;
  for (const name of path.split('/')) {
    if (folder.files.has(name)) return false;
    folder = folder.folders.get(name);
    if (!folder) return true;
  }
  return false;
}

export type Found = [path: string, entry: TreeEntry];

/** Makes a search for files at any depth, which remembers its answer for each folder. */
export function fileFinder(matches: (name: string, entry: TreeEntry) => boolean): (listing: TreeListing) => Found[] {
  const answers = new WeakMap<TreeListing, Found[]>();
  return function find(listing): Found[] {
    const found = answers.get(listing) ?? [
      ...[...listing.files].filter(([name, entry]) => matches(name, entry)),
      ...[...listing.folders].flatMap(([name, folder]) =>
        find(folder).map(([path, entry]): Found => [`${name}/${path}`, entry]),
      ),
    ];
    answers.set(listing, found);
    return found;
  };
}

export const findAllFiles = fileFinder(() => true);
export const findSubmodules = fileFinder((_, entry) => entry.mode === MODE.gitlink);
export const findLinks = fileFinder((_, entry) => entry.mode === MODE.symlink);
