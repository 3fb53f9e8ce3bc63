import type { Config } from '../config/schema.ts';
import type { ObjectStore } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { type Folder, folderInTree, folderOnDisk } from './folder.ts';
import type { Toolchain } from './toolchain.ts';
import { TOOLCHAINS } from './toolchains.ts';

/** The configured check, or else the one that the files of `commit` imply. */
export async function findRepositoryCheck(
  { objects, root }: Repository,
  config: Config,
  commit: string,
): Promise<string | undefined> {
  return config.defaults.verification ?? inferRepositoryCheck(objects, commit, root);
}

/**
 * The command that tests a project, going by its files; undefined where it has no tests to run.
 * `root` is the checkout, for ignored things such as a virtualenv. `folder` names a sub-package, to be run in there.
 */
export async function inferRepositoryCheck(
  objects: ObjectStore,
  treeish: string,
  root: string,
  folder = '',
): Promise<string | undefined> {
  return firstCommand(await folderInTree(objects, treeish, root, folder));
}

/** The same for the files of a checkout as they are, committed or not. */
export function inferCheckOnDisk(root: string): Promise<string | undefined> {
  return firstCommand(folderOnDisk(root));
}

/** The command for a job such as `lint`, where the project has a script or a make target of that name. */
export function findCommandFor(job: string, folder: Folder): Promise<string | undefined> {
  return firstAnswer((toolchain) => toolchain.commandFor?.(job, folder));
}

export function findPackageManager(folder: Folder): Promise<string | undefined> {
  return firstAnswer((toolchain) => toolchain.packageManager?.(folder));
}

async function firstCommand(folder: Folder): Promise<string | undefined> {
  return (await firstAnswer((toolchain) => toolchain.inferCheck?.(folder)))?.run;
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
