import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Repository } from '../git/repository.ts';
import { RoundfixError } from '../system/errors.ts';
import { isInside } from '../system/files.ts';
import { isPattern } from './named-files.ts';
import { findLinks, treeListingOf } from './tree-listing.ts';

/** Refuses settings with which a workspace would not hold what is to be judged. */
export function requireUsableWorkspaces(repository: Repository, config: Config): void {
  const { root, mainRoot } = repository;
  const { location, copy = [], caches = [] } = config.worktree;
  for (const folder of [root, mainRoot]) requireOutside(location, folder);
  for (const path of copy) requireRelative('worktree.copy', path, root);
  for (const path of caches) requireRelative('worktree.caches', path, root);

  const missing = copy.find((path) => !existsSync(join(root, path)) && !isPattern(root, path));
  if (missing !== undefined) {
    throw new RoundfixError('preflight', `worktree.copy names ${missing}, which does not exist`, {
      hint: `Create ${missing}, or take it out of worktree.copy in .roundfixrc.yml.`,
    });
  }
}

/** A committed link cannot be pointed at a workspace without changing the tree that is judged. */
export async function requireNoLinkBack({ root, objects }: Repository, commit: string): Promise<void> {
  for (const [path, { id }] of findLinks(await treeListingOf(objects, commit))) {
    const target = (await objects.get(id)).content.toString();
    if (!isAbsolute(target) || !isInside(root, target)) continue;
    throw new RoundfixError('preflight', 'this link points at your checkout, so checks would not test the proposal', {
      file: path,
      hint: 'Make the link relative, or ignore it and have worktree.bootstrap create it.',
    });
  }
}

export function requireOutside(location: string, root: string): void {
  if (!isInside(root, realLocation(location))) return;
  throw new RoundfixError('preflight', `worktree.location (${location}) is inside ${root}`, {
    hint: 'Set worktree.location to a folder outside the project.',
  });
}

function requireRelative(key: string, path: string, root: string): void {
  const place = join(root, path, '.');
  if (!isAbsolute(path) && isInside(root, place) && !isInside(place, root) && !isInside(join(root, '.git'), place))
    return;
  throw new RoundfixError('preflight', `${key} names "${path}", which is not a path inside the working tree`, {
    hint: `Give ${key} paths relative to the top of the repository.`,
  });
}

/** Where a path that may not exist yet would really be. */
function realLocation(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realLocation(dirname(path)), basename(path));
}
