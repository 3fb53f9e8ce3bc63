import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ownToken } from '../system/watchdog.ts';
import { git, splitNul } from './git.ts';
import type { Repository } from './repository.ts';
import { diffTrees, editTree, type TreeEntry } from './trees.ts';

const LITERAL = { GIT_LITERAL_PATHSPECS: '1' };

/** What is not as HEAD has it, at or under `paths` or else anywhere. A path that ends in `/` is a whole folder. */
export async function uncommittedPaths(
  repository: Repository,
  untracked: 'all' | 'normal',
  paths: readonly string[] = [],
): Promise<string[]> {
  const args = ['status', '--porcelain', '-z', `--untracked-files=${untracked}`, '--no-renames', '--ignore-submodules'];
  return splitNul((await git(repository, [...args, '--', ...paths], { env: LITERAL })).text).map((row) => row.slice(3));
}

/** The files at or under `paths` that are not as HEAD has them, each as a commit would store it; undefined if deleted. */
export async function uncommittedFiles(
  repository: Repository,
  paths: readonly string[],
): Promise<Map<string, TreeEntry | undefined>> {
  const dirty = (await uncommittedPaths(repository, 'all', paths)).filter((path) => !path.endsWith('/'));
  if (dirty.length === 0) return new Map();

  const env = { GIT_INDEX_FILE: join(repository.commonDir, 'objects', `tmp_roundfix_${ownToken}_index`) };
  const config = { 'core.splitIndex': 'false', 'core.sparseCheckout': 'false' };
  try {
    await git(repository, ['update-index', '--add', '--remove', '-z', '--stdin'], {
      env,
      config,
      input: dirty.join('\0'),
    });
    const { text: tree } = await git(repository, ['write-tree'], { env, config });
    const stored = new Map(
      (await diffTrees(repository.objects, undefined, tree)).map(({ path, after }) => [path, after]),
    );
    return new Map(dirty.map((path) => [path, stored.get(path)]));
  } finally {
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}

/** The tree of `head`, which is HEAD, with all that is uncommitted. */
export async function checkoutTree(repository: Repository, head: string): Promise<string> {
  return editTree(repository.objects, head, await uncommittedFiles(repository, ['.']));
}
