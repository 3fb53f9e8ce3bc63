import { posix } from 'node:path';
import type { Config } from '../config/schema.ts';
import { git, splitNul } from '../git/git.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { isAtOrUnder } from '../system/tree-paths.ts';
import type { Step } from './check-scripts.ts';
import { type Folder, folderInTree, folderOnDisk } from './folder.ts';
import { type CodePackage, findPackageFolders, isPackage, testFilesOf } from './packages.ts';
import { mayStartSuite, reachOf, stepsOf } from './reach.ts';
import { inFolder, splitFolder } from './shell-words.ts';
import type { Toolchain } from './toolchain.ts';
import { TOOLCHAINS } from './toolchains.ts';

/** One of the commands that make up the repository check. */
export interface PackageCheck {
  /** For a shell at the top of the project. */
  run: string;
  /** Globs of the files that it depends on. Without them, that is all. */
  paths?: readonly string[];
  /** Nobody asked for it and it is not the project's main check, so it is left out where it cannot run. */
  optional?: boolean;
}

/** The configured check, or else the one that the files of `commit` imply, as one line. */
export async function findRepositoryCheck(
  { objects, root }: Repository,
  config: Config,
  commit: string,
): Promise<string | undefined> {
  return joinChecks(await findChecks(await folderInTree(objects, commit, root), config));
}

export async function findChecks(top: Folder, config: Config): Promise<PackageCheck[]> {
  const configured = configuredChecks(config);
  return configured.length > 0 ? configured : inferChecks(top);
}

export function configuredChecks({ defaults, verification }: Config): PackageCheck[] {
  return [...(defaults.verification === undefined ? [] : [{ run: defaults.verification }]), ...verification.checks];
}

export function joinChecks(checks: readonly PackageCheck[]): string | undefined {
  const enclose = (run: string): string =>
    /^[\w ./=:-]+$/.test(run) ? run : `(${run}${/[#\n]/.test(run) ? '\n' : ''})`;
  return checks.length > 1 ? checks.map(({ run }) => enclose(run)).join(' && ') : checks[0]?.run;
}

export async function inferRepositoryCheck(
  objects: ObjectStore,
  treeish: string,
  root: string,
): Promise<string | undefined> {
  return joinChecks(await inferChecks(await folderInTree(objects, treeish, root)));
}

/** The same for the files of a checkout as they are, committed or not. */
export async function inferCheckOnDisk(root: string): Promise<string | undefined> {
  return joinChecks(await inferChecks(await folderOnDisk(root)));
}

/** The command that tests one folder, to be run in there. `root` is the checkout, for such things as a virtualenv. */
export async function inferFolderCheck(
  objects: ObjectStore,
  treeish: string,
  root: string,
  path: string,
): Promise<string | undefined> {
  const top = await folderInTree(objects, treeish, root);
  const folder = await top.open(path);
  const isTested = await firstAnswer((toolchain) => toolchain.inferCheck?.(folder));
  return isTested && joinChecksIn(folder.path, await inferChecks(top, folder));
}

/** The checks that a line for the top of the project was joined from; without any, the line itself. */
export async function splitChecks(top: Folder, config: Config, line: string): Promise<PackageCheck[]> {
  const whole = await findChecks(top, config);
  if (joinChecks(whole) === line) return whole;
  const { folder, rest } = splitFolder(line);
  const mayBeJoined = rest.includes(' && ') && /^(?!\.*(\/|$))/.test(posix.normalize(folder));
  const parts = mayBeJoined ? await inferChecks(top, await top.open(folder)) : [];
  return joinChecksIn(folder, parts) === rest ? parts : [{ run: line }];
}

/** As one line for a shell in the folder `path`. */
function joinChecksIn(path: string, checks: readonly PackageCheck[]): string | undefined {
  const split = checks.map(({ run }) => splitFolder(run));
  return joinChecks(
    split.map(({ folder, rest }) => ({ run: inFolder(posix.relative(`/${path}`, `/${folder}`), rest) })),
  );
}

/** The top of a checkout as it is, committed or not, without the folders that git ignores. */
export async function openCheckout(repository: Repository): Promise<Folder> {
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = new Set(splitNul((await git(repository, args)).text));
  return folderOnDisk(repository.root, '', (path) => ignored.has(`${path}/`));
}

/** A check for each package and language in `from` whose tests no check before it runs, going by the files. */
export async function inferChecks(top: Folder, from = top): Promise<PackageCheck[]> {
  const found: (CodePackage & { run: string; optional: boolean })[] = [];
  const steps: Step[] = [];
  for (const folder of [from, ...(await findPackageFolders(from))]) {
    const languages = TOOLCHAINS.filter((toolchain) => folder === from || isPackage(folder, toolchain));
    const lacksCheck = async (toolchain: Toolchain): Promise<boolean> =>
      (await reachOf(top, steps, { folder, toolchain }, true)) !== 'runs' &&
      !(await testFilesOf({ folder, toolchain }).next()).done;
    for (const toolchain of TOOLCHAINS) {
      const command = (await toolchain.inferCheck?.(folder))?.run;
      if (command === undefined) continue;
      const isFirst = found.at(-1)?.folder !== folder;
      const optional = !isFirst || folder !== from;
      // Make has no language of its own: it stands for those of its folder.
      const tested = toolchain.sources ? languages.filter((each) => each === toolchain) : isFirst ? languages : [];
      if (optional && !(await Promise.all(tested.map(lacksCheck))).includes(true)) continue;
      const run = inFolder(folder.path, command);
      found.push({ folder, toolchain, run, optional });
      steps.push(...(await stepsOf(top, run)).filter(mayStartSuite));
    }
  }
  return found.map(({ run, optional, ...own }) => {
    const apart = new Set(found.filter((other) => isApart(own, other, found)).map(({ folder }) => `!${folder.path}`));
    return { run, optional, paths: apart.size > 0 ? ['**', ...apart] : undefined };
  });
}

/** Code may import any package of its own language, and read any file that lies in none. */
function isApart(
  { folder: { path }, toolchain }: CodePackage,
  other: CodePackage,
  all: readonly CodePackage[],
): boolean {
  const there = other.folder.path;
  if (path === '' || there === '' || isAtOrUnder(path, there) || isAtOrUnder(there, path)) return false;
  const languagesIn = ({ folder }: CodePackage): Toolchain[] => TOOLCHAINS.filter((each) => isPackage(folder, each));
  const inside = all.filter(({ folder }) => isAtOrUnder(there, folder.path));
  return toolchain.sources !== undefined && !inside.flatMap(languagesIn).includes(toolchain);
}

/** The command for a job such as `lint`, where the project has a script or a make target of that name. */
export function findCommandFor(job: string, folder: Folder): Promise<string | undefined> {
  return firstAnswer((toolchain) => toolchain.commandFor?.(job, folder));
}

export function findPackageManager(folder: Folder): Promise<string | undefined> {
  return firstAnswer((toolchain) => toolchain.packageManager?.(folder));
}

async function firstAnswer<T>(
  ask: (toolchain: Toolchain) => Promise<T | undefined> | undefined,
): Promise<T | undefined> {
  for (const toolchain of TOOLCHAINS) {
    const answer = await ask(toolchain);
    if (answer) return answer;
  }
  return undefined;
}
