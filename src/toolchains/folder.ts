import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { ObjectStore } from '../git/objects.ts';
import { listTree, MODE, readFileAt } from '../git/trees.ts';
import { listFolder, readIfExists } from '../system/files.ts';
import { isExecutable } from '../system/programs.ts';

/** One folder of a project, as a toolchain sees it. */
export interface Folder {
  /** The names of its files and folders. */
  names: readonly string[];
  has(...names: string[]): boolean;
  isExecutable(name: string): boolean;
  /** Whether the project has the file here or in a folder above, as a workspace's lockfile is. */
  inherits(...names: string[]): Promise<boolean>;
  /** The text of the first of these files that exists. They may lie in a folder below. */
  read(...paths: string[]): Promise<string>;
  list(path: string): Promise<string[]>;
  /** Whether the checkout has it, ignored or not. */
  installed(path: string): boolean;
}

interface Files {
  list(path: string): Promise<string[]>;
  read(path: string): Promise<string | undefined>;
}

/** The folder `path` of a tree. `root` is the checkout, for ignored things such as a virtualenv. */
export async function folderInTree(objects: ObjectStore, treeish: string, root: string, path = ''): Promise<Folder> {
  const entries = await listTree(objects, treeish, partsOf(path).join('/'));
  return openFolder(root, path, [...entries.keys()], (name) => entries.get(name)?.mode !== MODE.file, {
    list: async (inner) => [...(await listTree(objects, treeish, inner)).keys()],
    read: async (inner) => (await readFileAt(objects, treeish, inner))?.toString(),
  });
}

/** The folder `path` of a checkout as it is, committed or not. */
export function folderOnDisk(root: string, path = ''): Folder {
  return openFolder(root, path, listFolder(join(root, path)), (name) => isExecutable(join(root, path, name)), {
    list: async (inner) => listFolder(join(root, inner)),
    read: async (inner) => readIfExists(join(root, inner)),
  });
}

function openFolder(root: string, path: string, names: string[], runs: Folder['isExecutable'], files: Files): Folder {
  const parts = partsOf(path);
  const has = (...wanted: string[]): boolean => wanted.some((name) => names.includes(name));
  const mayExist = (inner: string): boolean => has(partsOf(inner)[0] ?? '');
  return {
    names,
    has,
    isExecutable: runs,
    async inherits(...wanted) {
      const above = await Promise.all(parts.map((_, depth) => files.list(parts.slice(0, depth).join('/'))));
      return has(...wanted) || above.flat().some((name) => wanted.includes(name));
    },
    async read(...paths) {
      for (const inner of paths.filter(mayExist)) {
        const text = await files.read(posix.join(...parts, inner));
        if (text !== undefined) return text;
      }
      return '';
    },
    list: async (inner) => (mayExist(inner) ? files.list(posix.join(...parts, inner)) : []),
    installed: (inner) => existsSync(join(root, ...parts, inner)),
  };
}

function partsOf(path: string): string[] {
  return path.split('/').filter((part) => part !== '' && part !== '.');
}
