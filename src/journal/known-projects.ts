import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { digest } from '../system/digest.ts';
import { listFolder, readIfExists, writeAtomic } from '../system/files.ts';
import type { Environment } from '../system/process.ts';

// One small file a repository, holding the path of its state. It is only an index: the next Run there rewrites it.
const indexOf = (env: Environment): string => join(env.HOME || homedir(), '.roundfix', 'repositories');

/** Lets commands typed elsewhere find this repository's Runs. */
export function rememberStateDir(env: Environment, stateDir: string): void {
  const entry = join(indexOf(env), digest(stateDir));
  try {
    if (!existsSync(entry)) writeAtomic(entry, `${stateDir}\n`);
  } catch {
    // A home that cannot be written is no reason to refuse a Run.
  }
}

/** The state folders of the repositories in which this user has started a Run. Some may be gone. */
export function knownStateDirs(env: Environment): string[] {
  const index = indexOf(env);
  return listFolder(index)
    .filter((name) => !name.endsWith('.tmp'))
    .flatMap((name) => readIfExists(join(index, name))?.replace(/\n$/, '') || []);
}
