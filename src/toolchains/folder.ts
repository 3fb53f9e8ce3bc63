import { existsSync, readdirSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { ObjectStore } from '../git/objects.ts';
import { listTree, MODE, readFileAt } from '../git/trees.ts';
import { ifExists, readIfExists } from '../system/files.ts';
import { isExecutable } from '../system/programs.ts';

/** One folder of a project, as a toolchain sees it. */
export interface Folder {
  /** From the top of the project, where it is empty. */
  path: string;
  /** The names of its files and folders. */
  names: readonly string[];
  folders: readonly string[];
  has(...names: string[]): boolean;
  isExecutable(name: string): boolean;
  /** Whether the project has the file here or in a folder above, as a workspace's lockfile is. */
  inherits(...names: string[]): Promise<boolean>;
  /** The text of the first of these files that exists. They may lie in a folder below. */
  read(...paths: string[]): Promise<string>;
  list(path: string): Promise<string[]>;
  open(path: string): Promise<Folder>;
  /** Whether the checkout has it, ignored or not. */
  installed(path: string): boolean;
}

interface Entry {
  name: string;
  isFolder: boolean;
  runs(): boolean;
}

interface Files {
  list(path: string): Promise<Entry[]>;
  read(path: string): Promise<string | undefined>;
}

/** The folder `path` of a tree. `root` is the checkout, for ignored things such as a virtualenv. */
export function folderInTree(objects: ObjectStore, treeish: string, root: string, path = ''): Promise<Folder> {
  return openFolder(root, path, {
    list: async (inner) =>
      Array.from(await listTree(objects, treeish, inner), ([name, { mode }]) => ({
        name,
        isFolder: mode === MODE.tree,
        runs: () => mode !== MODE.file,
      })),
    read: async (inner) => (await readFileAt(objects, treeish, inner))?.toString(),
  });
}

/** The folder `path` of a checkout as it is, committed or not, less what `isLeftOut`. */
export function folderOnDisk(root: string, path = '', isLeftOut = (_path: string): boolean => false): Promise<Folder> {
  return openFolder(root, path, {
    list: async (inner) =>
      (ifExists(() => readdirSync(join(root, inner), { withFileTypes: true })) ?? [])
        .filter(({ name }) => !isLeftOut(posix.join(inner, name)))
        .map((entry) => ({
          name: entry.name,
          isFolder: entry.isDirectory(),
          runs: () => isExecutable(join(root, inner, entry.name)),
        })),
    read: async (inner) =>
      ifExists(() => statSync(join(root, inner)))?.isFile() ? readIfExists(join(root, inner)) : undefined,
  });
}

async function openFolder(root: string, written: string, files: Files): Promise<Folder> {
  const parts = partsOf(written);
  const path = parts.join('/');
  const namesIn = async (folder: string): Promise<string[]> => (await files.list(folder)).map(({ name }) => name);
  const entries = (await files.list(path)).sort((a, b) => (a.name < b.name ? -1 : 1));
  const names = entries.map(({ name }) => name);
  const has = (...wanted: string[]): boolean => wanted.some((name) => names.includes(name));
  const mayExist = (inner: string): boolean => has(partsOf(inner)[0] ?? '');
  return {
    path,
    names,
    folders: entries.flatMap(({ name, isFolder }) => (isFolder ? name : [])),
    has,
    isExecutable: (name) => entries.some((entry) => entry.name === name && entry.runs()),
    async inherits(...wanted) {
      const above = await Promise.all(parts.map((_, depth) => namesIn(parts.slice(0, depth).join('/'))));
      return has(...wanted) || above.flat().some((name) => wanted.includes(name));
    },
    async read(...paths) {
      for (const inner of paths.filter(mayExist)) {
        const text = await files.read(posix.join(path, inner));
        if (text !== undefined) return text.replace(/^\uFEFF/, '');
      }
      return '';
    },
    list: async (inner) => (mayExist(inner) ? namesIn(posix.join(path, inner)) : []),
    open: (inner) => openFolder(root, posix.join(path, inner), files),
    installed: (inner) => existsSync(join(root, path, inner)),
  };
}

function partsOf(path: string): string[] {
  return path.split('/').filter((part) => part !== '' && part !== '.');
}
