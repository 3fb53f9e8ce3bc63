import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside, listFolder } from '../system/files.ts';
import type { Environment } from '../system/process.ts';
import { findProgram } from '../system/programs.ts';
import { isEditableInstall, namesFolder, readScript } from './relocation.ts';

/**
 * Editable installs of `root` in a Python that lives outside it. That Python imports the user's files wherever it is
 * run, and unlike a virtualenv inside the project, it cannot be copied and pointed at a workspace.
 */
export function findOutsideInstalls(root: string, env: Environment): string[] {
  const python = findProgram('python3', env) ?? findProgram('python', env);
  const prefix = python && dirname(dirname(python));
  if (prefix && isInside(root, prefix)) return [];
  const isolated = prefix !== undefined && existsSync(join(prefix, 'pyvenv.cfg'));
  const prefixes = [prefix, !isolated && env.HOME && join(env.HOME, '.local')].flatMap((path) => path || []);
  return prefixes
    .flatMap((folder) => listFolder(join(folder, 'lib')).map((name) => join(folder, 'lib', name)))
    .filter((folder) => /\/python[\d.]+t?$/.test(folder))
    .flatMap((folder) => [join(folder, 'site-packages'), join(folder, 'dist-packages')])
    .flatMap((folder) => listFolder(folder).map((name) => join(folder, name)))
    .filter((path) => isEditableInstall(path) && namesFolder(readScript(path) ?? '', root));
}
