import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Environment } from './running.ts';

export function isExecutable(path: string): boolean {
  try {
    // Most of PATH lacks it, and an error costs more than this look.
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Where a shell would find `program`; a name with a slash is taken from `cwd`. */
export function findProgram(program: string, env: Environment, cwd = '/'): string | undefined {
  const folders = program.includes('/') ? [''] : (env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(cwd, folder, program)).find(isExecutable);
}
