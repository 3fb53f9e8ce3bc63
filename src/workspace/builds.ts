import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifExists, listFolder } from '../system/files.ts';
import { ancestorsOf, isAtOrUnder } from '../system/tree-paths.ts';
import type { BuildTool } from '../toolchains/builds/build-tool.ts';
import { TOOLCHAINS } from '../toolchains/toolchains.ts';
import { copyFile } from './copy-file.ts';
import { isDependency } from './dependencies/installed.ts';
import { namesFolder, readScript } from './relocation.ts';
import { ensureFolder } from './removal.ts';
import { fileFinder, folderAt, type TreeListing } from './tree-listing.ts';
import { fingerprintOf, type UntrackedFiles, withoutPaths } from './untracked-files.ts';

/** What one tool has built for one project. With no tool, it is a path that `worktree.caches` names. */
export interface Build {
  tool?: string;
  project: string;
  /** From the top of the tree. */
  paths: string[];
}

/** A build outside the workspace, from which the workspace's own can start. */
export interface Seed extends Build {
  /** The folder that its paths start from, and the tree that it was made in. */
  root: string;
  origin: string;
  /** Changes when it does, where that is known. */
  stamp: string;
}

const TOOLS = TOOLCHAINS.flatMap(({ builds = [] }) => builds);
/** Older than any source, so that whatever goes by time builds again what the seed was built from. */
const LONG_AGO = Date.UTC(2000, 0);
const findManifests = fileFinder((name) => TOOLS.some(({ manifests }) => manifests.test(name)));

export const toolOf = ({ tool }: Build): BuildTool | undefined => TOOLS.find(({ name }) => name === tool);
export const mayHoldBuilds = (tree: TreeListing): boolean => findManifests(tree).length > 0;
export const overlaps = ({ paths }: Build, others: readonly string[]): boolean =>
  paths.some((path) => others.some((other) => isAtOrUnder(path, other) || isAtOrUnder(other, path)));

/** Whether something is at `path`, with no link on the way: moving it then takes nothing from outside `root`. */
export function isRealPath(root: string, path: string): boolean {
  return ifExists(() => realpathSync(join(root, path))) === join(realpathSync(root), path);
}

/** The builds in the folder `root`, which holds `tree`, and those of the `named` caches that are no part of one. */
export function findBuilds(root: string, tree: TreeListing, named: readonly string[] = []): Build[] {
  const manifests = findManifests(tree).map(([path]) => path);
  const builds = TOOLS.flatMap((tool) => {
    const own = manifests.filter((path) => tool.manifests.test(path.slice(path.lastIndexOf('/') + 1)));
    // `cmake -S native -B build` builds at the top.
    const projects = new Set([...(own.length > 0 && tool.configuration ? ['.'] : []), ...own.map(dirname)]);
    return [...projects].flatMap((project) =>
      tool.find(join(root, project), untrackedIn(root, project, tree)).map((paths): Build => {
        return { tool: tool.name, project, paths: paths.map((path) => join(project, path)) };
      }),
    );
  });
  const rest = named.filter((path) => !builds.some((build) => build.paths.includes(path)));
  return [...rest.map((path) => ({ project: '.', paths: [path] })), ...builds].filter(
    (build, at, all) =>
      build.paths.every((path) => isRealPath(root, path)) &&
      !all.slice(0, at).some((earlier) => overlaps(earlier, build.paths) && isRealPath(root, earlier.paths[0] ?? '')),
  );
}

function untrackedIn(root: string, project: string, tree: TreeListing): string[] {
  const folder = folderAt(tree, project);
  return listFolder(join(root, project)).filter(
    (name) =>
      name !== '.git' &&
      !folder?.files.has(name) &&
      !folder?.folders.has(name) &&
      !isDependency(root, join(project, name)),
  );
}

/**
 * Takes the builds out of `sources`, which lie under `root`: as plain copies they would be put back for each check,
 * still naming the tree that they came from. A build folder that was configured is a seed even if nothing names it.
 */
export function separateBuilds(
  sources: readonly UntrackedFiles[],
  { root, tree, named }: { root: string; tree: TreeListing; named?: readonly string[] },
): { sources: UntrackedFiles[]; seeds: Seed[] } {
  const seeds = findBuilds(root, tree, named).flatMap((build) => {
    const holders = sources.filter(({ path }) => overlaps(build, [path]));
    if (holders.length === 0 && !toolOf(build)?.configuration) return [];
    const seed = { ...build, root, origin: holders[0]?.origin ?? root, stamp: holders.map(fingerprintOf).join() };
    return isRelocatable(seed) ? seed : [];
  });
  const taken = seeds.flatMap(({ paths }) => paths);
  return { sources: sources.flatMap((source) => withoutPaths(source, taken) ?? []), seeds };
}

/** One that was configured while its tree had another name would go on building that. */
function isRelocatable(seed: Seed): boolean {
  const { configuration } = toolOf(seed) ?? {};
  const text = configuration && readScript(join(seed.root, seed.paths[0] ?? '', configuration), Infinity);
  return !configuration || namesFolder(text ?? '', join(seed.origin, seed.paths[0] ?? ''));
}

/** Copies to the workspace at `root` what it lacks of a seed. False if it has that build already, and configured. */
export function plantSeed(seed: Seed, root: string): boolean {
  const tool = toolOf(seed);
  const adopts = tool ? tool.adopts : () => true;
  if (!adopts || seed.paths.every((path) => existsSync(join(root, path, tool?.configuration ?? '')))) return false;
  function copy(top: string, path: string): void {
    const source = join(seed.root, path);
    const stats = lstatSync(source, { throwIfNoEntry: false });
    if (!stats || !adopts?.(path.slice(top.length + 1))) return;
    if (stats.isDirectory()) {
      ensureFolder(join(root, path));
      for (const name of listFolder(source)) copy(top, `${path}/${name}`);
    } else if (stats.isFile() || stats.isSymbolicLink()) {
      const namesItsTree = tool?.configuration !== undefined;
      copyFile({ source, origin: seed.origin, path, isLink: !stats.isFile(), mtimeMs: LONG_AGO, namesItsTree }, root);
    }
  }
  for (const path of seed.paths) {
    for (const folder of ancestorsOf(path)) ensureFolder(join(root, folder));
    copy(path, path);
  }
  return true;
}
