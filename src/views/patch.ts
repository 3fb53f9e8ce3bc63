import { relative } from 'node:path';
import { Chalk } from 'chalk';
import type { Environment } from '../system/process.ts';
import { stripControls } from '../system/text.ts';
import { wantsColor } from './color.ts';

/** Where a report is printed. */
export interface Screen {
  cwd: string;
  env: Environment;
  stdout: object;
}

export function pathFrom(cwd: string, path: string): string {
  return relative(cwd, path) || '.';
}

/** A git patch for reading: without the encoded bytes of binary files, and safe for a terminal. */
export function patchView(diff: string, { env, stdout }: Screen): string {
  const chalk = new Chalk({ level: wantsColor(env, stdout) ? 1 : 0 });
  let inBinary = false;
  const lines = stripControls(diff)
    .trimEnd()
    .split('\n')
    .flatMap((line) => {
      if (line.startsWith('diff --git ')) inBinary = false;
      if (inBinary) return [];
      inBinary = line === 'GIT binary patch';
      if (/^(diff --git|---|\+\+\+) /.test(line)) return chalk.bold(line);
      if (line.startsWith('@@')) return chalk.cyan(line);
      return line.startsWith('+') ? chalk.green(line) : line.startsWith('-') ? chalk.red(line) : line;
    });
  return lines.join('\n');
}
