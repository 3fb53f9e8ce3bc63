import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { resolveCommit } from '../git/commits.ts';
import { type GitPlace, git } from '../git/git.ts';
import { findRepository, type Repository } from '../git/repository.ts';
import { MODE } from '../git/trees.ts';
import { isRealPath } from './builds.ts';
import { type GitTemplate, readGitTemplate, writeGitDirectory } from './private-git.ts';
import { findSubmodules, treeListingOf } from './tree-listing.ts';

const templates = new WeakMap<Repository, Promise<GitTemplate>>();

/** Gives the copy of a submodule a private `.git` too, detached at `commit` as `git submodule update` leaves it. */
export async function writeSubmoduleGit(folder: string, users: Repository, commit: string): Promise<string> {
  const template = templates.get(users) ?? readGitTemplate(users);
  templates.set(users, template);
  const gitDir = join(folder, '.git');
  writeGitDirectory(gitDir, await template, undefined, commit);
  return gitDir;
}

/** A submodule that the user has initialised, at the commit that they have checked out in it. */
export interface StandingSubmodule {
  path: string;
  commit: string;
  repository: Repository;
  inner: StandingSubmodule[];
}

export async function findStandingSubmodules({ root, objects, env }: Repository): Promise<StandingSubmodule[]> {
  const head = existsSync(join(root, '.gitmodules')) ? await resolveCommit(objects, 'HEAD') : undefined;
  const found: StandingSubmodule[] = [];
  for (const [path] of head ? findSubmodules(await treeListingOf(objects, head)) : []) {
    // One whose `.git` is a folder is copied whole.
    const isPointer = lstatSync(join(root, path, '.git'), { throwIfNoEntry: false })?.isFile();
    const repository = isPointer ? await findRepository(join(root, path), env) : undefined;
    const commit = repository && (await resolveCommit(repository.objects, 'HEAD'));
    if (commit) found.push({ path, commit, repository, inner: await findStandingSubmodules(repository) });
  }
  return found;
}

/** Makes submodules again of the folders that were copied to `place` as they stood. */
export async function attachSubmodules(place: GitPlace, submodules: readonly StandingSubmodule[]): Promise<void> {
  for (const { path, commit, repository, inner } of submodules) {
    if (!isRealPath(place.cwd, path)) continue;
    const inside = { cwd: join(place.cwd, path), env: place.env };
    await writeSubmoduleGit(inside.cwd, repository, commit);
    await git(inside, ['read-tree', commit]);
    await git(place, ['update-index', '--add', '--replace', '--cacheinfo', MODE.gitlink, commit, path]);
    await attachSubmodules(inside, inner);
  }
}
