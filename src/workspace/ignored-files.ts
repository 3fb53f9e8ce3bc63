import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Repository } from '../git/repository.ts';
import { readableEntries } from '../system/readable.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';
import { findAgentFiles } from './agent-files.ts';
import { findBuilds, toolOf } from './builds.ts';
import { findInstalled, LITTER, listUntracked } from './dependencies/installed.ts';
import { findNamedFiles } from './named-files.ts';
import { treeListingOf } from './tree-listing.ts';

const NO_CHECK_READS =
  /(^|\/)(\.roundfix|\.idea|\.vscode|\.DS_Store|\.(jj|hg|svn)|\.turbo|\.tox|\.nyc_output|\.?coverage|[^/]+\.(log|sw[op]))$/;
const MOST_FILES = 50_000;
const MOST_BYTES = 2 ** 30;

/** What the checkout has and a check's workspace has not. Those that are too `large` are not worth copying on a guess. */
export async function findLeftBehind(
  repository: Repository,
  config: Config,
  commit: string,
): Promise<{ paths: string[]; large: string[] }> {
  const { root, objects } = repository;
  const untracked = await listUntracked(repository);
  const builds = findBuilds(root, await treeListingOf(objects, commit));
  const there = [
    ...(await findInstalled(repository, untracked)),
    ...(await findNamedFiles(repository, config.worktree.copy)),
    ...builds.flatMap((build) => (toolOf(build)?.perCheck ? [] : build.paths)),
  ];
  const rest = untracked.filter(
    (path) =>
      !there.some((other) => isAtOrUnder(other, path)) &&
      ![NO_CHECK_READS, LITTER].some((kind) => kind.test(path)) &&
      !holdsSpecs(join(root, path)) &&
      findAgentFiles(root, [path]).length === 0,
  );
  const large = rest.filter((path) => isLarge(join(root, path)));
  return { paths: rest.filter((path) => !large.includes(path)), large };
}

/** A Run begins with its Spec uncommitted, which is no reason to run the whole check once more. */
function holdsSpecs(folder: string): boolean {
  const folders = [folder, ...readableEntries(folder).map(({ name }) => join(folder, name))];
  return folders.some((one) => existsSync(join(one, '_tasks.md')));
}

function isLarge(top: string): boolean {
  const queue = [top];
  let bytes = 0;
  for (const path of queue) {
    try {
      const stats = lstatSync(path);
      bytes += stats.size;
      if (stats.isDirectory()) for (const name of readdirSync(path)) queue.push(join(path, name));
    } catch {
      // What cannot be read is not copied either.
    }
    if (queue.length > MOST_FILES || bytes > MOST_BYTES) return true;
  }
  return false;
}
