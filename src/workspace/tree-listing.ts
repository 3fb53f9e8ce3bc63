import type { ObjectStore } from '../git/objects.ts';
import { listTree, MODE, type TreeEntry } from '../git/trees.ts';

/** A whole tree's names, in memory. */
export interface TreeListing {
  id: string;
  /** Everything but folders: files, links and submodules. */
  files: ReadonlyMap<string, TreeEntry>;
  folders: ReadonlyMap<string, TreeListing>;
}

const listings = new WeakMap<ObjectStore, Map<string, Promise<TreeListing>>>();

/** Successive trees share nearly all their folders, so each folder is read once and remembered by its id. */
export function treeListingOf(objects: ObjectStore, tree: string): Promise<TreeListing> {
  const known = listings.get(objects) ?? new Map<string, Promise<TreeListing>>();
  const listing = known.get(tree) ?? readTreeListing(objects, tree);
  listings.set(objects, known.set(tree, listing));
  return listing;
}

async function readTreeListing(objects: ObjectStore, id: string): Promise<TreeListing> {
  const entries = [...(await listTree(objects, id))];
  const folders = entries
    .filter(([, entry]) => entry.mode === MODE.tree)
    .map(async ([name, entry]) => [name, await treeListingOf(objects, entry.id)] as const);
  return {
    id,
    files: new Map(entries.filter(([, entry]) => entry.mode !== MODE.tree)),
    folders: new Map(await Promise.all(folders)),
  };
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

export const findSubmodules = fileFinder((_, entry) => entry.mode === MODE.gitlink);
export const findLinks = fileFinder((_, entry) => entry.mode === MODE.symlink);
