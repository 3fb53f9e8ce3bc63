import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { digest } from '../../../system/digest.ts';
import { ifExists, readIfExists } from '../../../system/files.ts';

/** Where the hook keeps what it has seen in one checkout. */
export interface HookPlace {
  root: string;
  stateDir: string;
  /** Linked worktrees share `stateDir`, and each has a folder of its own in it. */
  folder: string;
}

export function realFolder(path: string): string {
  return ifExists(() => realpathSync(path)) ?? resolve(path);
}

/** Asks the disk rather than git, since the hook runs after every move. Outside a repository, the root is `fallback`. */
export function findHookPlace(dir: string, fallback = dir): HookPlace {
  const root = repositoryAround(realFolder(dir)) ?? realFolder(fallback);
  const stateDir = join(mainCheckout(root), '.roundfix');
  return { root, stateDir, folder: join(stateDir, 'arm', digest(root)) };
}

function repositoryAround(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryAround(dirname(dir));
}

function mainCheckout(root: string): string {
  const link = join(root, '.git');
  const text = ifExists(() => statSync(link))?.isFile() ? readIfExists(link) : undefined;
  const main = /^gitdir: (.+)\/\.git\/worktrees\/[^/]+$/.exec(text?.trim() ?? '')?.[1];
  return main === undefined ? root : resolve(root, main);
}
