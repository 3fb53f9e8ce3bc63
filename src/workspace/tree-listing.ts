import type { ObjectStore } from '../git/objects.ts';
import { listTree, MODE, type TreeEntry } from '../git/trees.ts';

/** A whole tree's names, in memory. */
export interface Outline {
  id: string;
  /** Everything but folders: files, links and submodules. */
  files: ReadonlyMap<string, TreeEntry>;
  folders: ReadonlyMap<string, Outline>;
}

const outlines = new WeakMap<ObjectStore, Map<string, Promise<Outline>>>();

/** Successive trees share nearly all their folders, so each folder is read once and remembered by its id. */
export function outlineOf(objects: ObjectStore, tree: string): Promise<Outline> {
  const known = outlines.get(objects) ?? new Map<string, Promise<Outline>>();
  const outline = known.get(tree) ?? readOutline(objects, tree);
  outlines.set(objects, known.set(tree, outline));
  return outline;
}

async function readOutline(objects: ObjectStore, id: string): Promise<Outline> {
  const entries = [...(await listTree(objects, id))];
  const folders = entries
    .filter(([, entry]) => entry.mode === MODE.tree)
    .map(async ([name, entry]) => [name, await outlineOf(objects, entry.id)] as const);
  return {
    id,
    files: new Map(entries.filter(([, entry]) => entry.mode !== MODE.tree)),
    folders: new Map(await Promise.all(folders)),
  };
}

export function folderAt(outline: Outline, path: string): Outline | undefined {
  const names = path === '.' ? [] : path.split('/');
  return names.reduce<Outline | undefined>((folder, name) => folder?.folders.get(name), outline);
}

export function fileAt(outline: Outline, path: string): TreeEntry | undefined {
  const slash = path.lastIndexOf('/');
  return (slash < 0 ? outline : folderAt(outline, path.slice(0, slash)))?.files.get(path.slice(slash + 1));
}

/** Whether something untracked can be put at `path`: the tree has nothing there, and no file or link on the way. */
export function isVacant(outline: Outline, path: string): boolean {
  let folder: Outline | undefined = outline;
  for (const name of path.split('/')) {
    if (folder.files.has(name)) return false;
    folder = folder.folders.get(name);
    if (!folder) return true;
  }
  return false;
}

export type Found = [path: string, entry: TreeEntry];

/** Makes a search for files at any depth, which remembers its answer for each folder. */
export function fileFinder(matches: (name: string, entry: TreeEntry) => boolean): (outline: Outline) => Found[] {
  const answers = new WeakMap<Outline, Found[]>();
  return function find(outline): Found[] {
    const found = answers.get(outline) ?? [
      ...[...outline.files].filter(([name, entry]) => matches(name, entry)),
      ...[...outline.folders].flatMap(([name, folder]) =>
        find(folder).map(([path, entry]): Found => [`${name}/${path}`, entry]),
      ),
    ];
    answers.set(outline, found);
    return found;
  };
}

export const findSubmodules = fileFinder((_, entry) => entry.mode === MODE.gitlink);
export const findLinks = fileFinder((_, entry) => entry.mode === MODE.symlink);
