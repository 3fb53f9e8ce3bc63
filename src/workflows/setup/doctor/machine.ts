import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { git } from '../../../git/git.ts';
import { listRunIds } from '../../../journal/run-folder.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { findProgram } from '../../../system/programs.ts';
import { type CheckStatus, type DoctorRequest, failed, ok } from './diagnosis.ts';

const LEAST_FREE_BYTES = 200 * 2 ** 20;

function isAtLeast(version: string, major: number, minor: number): boolean {
  const [first = 0, second = 0] = version.split('.').map(Number);
  return first > major || (first === major && second >= minor);
}

export function checkNode(): CheckStatus {
  const { node } = process.versions;
  return isAtLeast(node, 20, 12) ? ok(node) : failed(`${node} is too old`, 'Install Node 20.12 or later.');
}

export async function checkGit({ cwd, env }: Invocation): Promise<CheckStatus> {
  const install = 'Install git 2.38 or later.';
  if (!findProgram('git', env)) return failed('not found on PATH', install);
  const version = /\d+\.\d+(\.\d+)?/.exec((await git({ cwd, env }, ['version'])).text)?.[0] ?? 'unknown';
  if (!isAtLeast(version, 2, 38)) return failed(`${version} is too old`, install);
  return ok(version);
}

export function checkStorage({ project, config }: DoctorRequest): CheckStatus {
  const folders = [config.worktree.location, ...(project ? [project.stateDir] : [])].map(nearestExisting);
  const file = folders.find((folder) => !statSync(folder).isDirectory());
  if (file) return failed(`${file} is not a folder`, 'Move that file out of the way.');
  for (const folder of folders) accessSync(folder, constants.W_OK);

  const free = Math.min(...folders.map((folder) => statfsSync(folder)).map(({ bavail, bsize }) => bavail * bsize));
  const runs = project ? listRunIds(project.stateDir).length : 0;
  const detail = `${(free / 2 ** 30).toFixed(1)} GiB free, ${runs} ${runs === 1 ? 'Run' : 'Runs'} kept`;
  return free >= LEAST_FREE_BYTES ? ok(detail) : failed(detail, 'Free some disk space; `roundfix gc` reclaims ours.');
}

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}
