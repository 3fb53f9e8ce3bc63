import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { PROJECT_CONFIG } from '../../config/load.ts';
import type { Site } from '../../git/checkout/site.ts';
import { recoverCheckout } from '../../git/checkout/undo.ts';
import { git } from '../../git/git.ts';
import { findRepository, type Repository } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { folderOnDisk } from '../../toolchains/folder.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';

/** The project that `repair` was pointed at, in a git repository or not. */
export interface Place extends Site {
  /** The folder that was named, relative to `root`; empty at the top. */
  folder: string;
  stateDir: string;
}

export async function findPlace({ cwd, env, note }: Invocation, dir = '.'): Promise<Place> {
  const named = resolve(cwd, dir);
  if (!statSync(named, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RoundfixError('usage', `${dir} is not a directory`, { hint: 'Name the folder whose check is red.' });
  }
  const start = realpathSync(named);
  const around = await findRepository(start, env);
  const repository = around && !(await ignores(around, start)) ? around : undefined;
  const root = repository?.root ?? (await topOfProject(start, around?.root ?? env.HOME)) ?? start;
  await recoverCheckout({ root, repository }, note);
  return { root, repository, folder: relative(root, start), stateDir: join(repository?.mainRoot ?? root, '.roundfix') };
}

/** A project in an ignored folder, such as one under a home that is itself a repository, is no part of it. */
async function ignores(repository: Repository, folder: string): Promise<boolean> {
  if (folder === repository.root) return false;
  return (await git(repository, ['check-ignore', '--quiet', '--', folder], { expect: 'any' })).code === 0;
}

/** Without git to say where a project begins, a sub-package is known by the monorepo's manifest above it. */
async function topOfProject(path: string, limit: string | undefined): Promise<string | undefined> {
  if (path === limit || path === dirname(path)) return undefined;
  const folder = await folderOnDisk(path).catch(() => undefined);
  const answers = await Promise.all(TOOLCHAINS.map(({ isWorkspace }) => folder && isWorkspace?.(folder)));
  const isTop =
    answers.includes(true) || [PROJECT_CONFIG, '.roundfix/runs'].some((name) => existsSync(join(path, name)));
  return isTop ? path : topOfProject(dirname(path), limit);
}
