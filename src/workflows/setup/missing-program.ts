import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Environment, runProcess } from '../../system/process.ts';
import { isExecutable } from '../../system/programs.ts';
import { simpleCommands } from '../../toolchains/shell.ts';

/** Why a shell command could not even start, as far as its first word tells. Nothing of it is run. */
export async function whyUnstartable(command: string, cwd: string, env: Environment): Promise<string | undefined> {
  const program = simpleCommands(command)[0]?.words[0];
  if (program === undefined || /[$~*]/.test(program)) return undefined;
  if (program.includes('/')) {
    const path = resolve(cwd, program);
    return isExecutable(path) ? undefined : `${program} ${existsSync(path) ? 'is not executable' : 'does not exist'}`;
  }
  const args = ['-c', 'command -v "$0"', program];
  const { code } = await runProcess({ program: '/bin/sh', args, cwd, env, timeoutMs: 30_000, supervision: 'plumbing' });
  return code === 0 ? undefined : `${program} is not on PATH`;
}
