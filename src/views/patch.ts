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

/** A git patch in colour, and safe for a terminal. */
export function patchView(diff: string, { env, stdout }: Screen): string {
  const chalk = new Chalk({ level: wantsColor(env, stdout) ? 1 : 0 });
  const lines = stripControls(diff)
    .trimEnd()
    .split('\n')
    .map((line) => {
      if (/^(diff --git|---|\+\+\+) /.test(line)) return chalk.bold(line);
      if (line.startsWith('@@')) return chalk.cyan(line);
      return line.startsWith('+') ? chalk.green(line) : line.startsWith('-') ? chalk.red(line) : line;
    });
  return lines.join('\n');
}
