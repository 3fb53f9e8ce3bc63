import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { ObjectStore } from '../git/objects.ts';
import { diffTrees } from '../git/trees.ts';
import { RoundfixError } from '../system/errors.ts';
import { ifExists } from '../system/files.ts';
import { findAllFiles, type TreeListing } from './tree-listing.ts';

/** What is in the folder is nobody's work: taken for a proposal, it would delete the project. */
export class WorkspaceLost extends RoundfixError {
  constructor(folder: string, how: 'deleted' | 'emptied') {
    super('infrastructure', `the workspace ${folder} was ${how} while it was in use`, {
      hint: 'Nothing was taken from it. Run the same command again; `roundfix gc` is the safe way to free that space.',
    });
  }
}

/** In a smaller project, one honest rename can leave no file as it was. */
const FEWEST_FILES = 3;

/** `rm -rf *` spares the others. */
const isVisible = (path: string): boolean => !path.startsWith('.');

export function isFolder(path: string): boolean {
  return ifExists(() => lstatSync(path).isDirectory()) === true;
}

/**
 * Whether `folder`, whose files are now `snapshot`, was emptied since it was `given`: most of the files are gone, and
 * none is left as it was, under any name. What was written afterwards does not hide that.
 */
export async function wasEmptied(
  objects: ObjectStore,
  folder: string,
  given: TreeListing,
  snapshot: string,
): Promise<boolean> {
  const changes = await diffTrees(objects, given.id, snapshot);
  const touched = changes.filter(({ path, before }) => before && isVisible(path));
  const deleted = touched.filter(({ after }) => !after);
  if (deleted.length === 0) return false;
  const count = findAllFiles(given).filter(([path]) => isVisible(path)).length;
  if (touched.length < count || deleted.length * 2 < count) return false;

  const added = new Set(changes.map(({ after }) => after?.id));
  for (const { before } of deleted) {
    if (before && added.has(before.id) && (await objects.find(before.id))?.size) return false;
  }
  const isBare = !changes.some(({ path, after }) => after && isVisible(path));
  return count >= FEWEST_FILES || isBare || !existsSync(join(folder, '.git'));
}
