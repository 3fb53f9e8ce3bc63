import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import type { ObjectStore } from '../git/objects.ts';
import { listTree } from '../git/trees.ts';
import { checkSize, type DecodedText, decodeText, readTextFile } from '../system/decode-text.ts';
import { listFolder } from '../system/files.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';

/** Where documents are read from: a checkout or a commit. Paths are relative to the repository's top. */
export interface FileSource {
  read(path: string): Promise<DecodedText | undefined>;
  exists(path: string): Promise<boolean>;
  /** The names in a folder; none where it does not exist. */
  list(folder: string): Promise<string[]>;
}

export function diskSource(root: string): FileSource {
  return {
    read: async (path) => readTextFile(resolve(root, path), path),
    exists: async (path) => existsSync(resolve(root, path)),
    list: async (folder) => listFolder(resolve(root, folder)),
  };
}

export function treeSource(objects: ObjectStore, treeish: string): FileSource {
  // `specs.root` may lie outside the repository, and git takes such a path for an error.
  const isOutside = (path: string): boolean => isAtOrUnder('..', posix.normalize(path));
  const find = async (path: string) => (isOutside(path) ? undefined : objects.find(`${treeish}:${path}`));
  return {
    async read(path) {
      const found = await find(path);
      if (found?.type !== 'blob') return undefined;
      checkSize(found.size, path);
      return decodeText((await objects.get(found.id)).content, path);
    },
    exists: async (path) => path === '.' || (await find(path)) !== undefined,
    list: async (folder) => (isOutside(folder) ? [] : [...(await listTree(objects, treeish, folder)).keys()]),
  };
}
