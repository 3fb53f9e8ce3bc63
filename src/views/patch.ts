import { relative } from 'node:path';
import { Chalk } from 'chalk';
import type { Environment } from '../system/process.ts';
import { oneLine, stripControls } from '../system/text.ts';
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

/** As bytes that `git apply` reads. It passes over the heading that tells one item's patch from the next. */
export function joinPatches(diffs: ReadonlyMap<string, Buffer>): Buffer {
  const heading = (item: string): Buffer => Buffer.from(diffs.size > 1 ? `# ${oneLine(item)}\n` : '');
  return Buffer.concat([...diffs].flatMap(([item, patch]) => [heading(item), patch]));
}

/** A git patch in colour, and safe for a terminal. */
export function patchView(diff: string, { env, stdout }: Screen): string {
  const chalk = new Chalk({ level: wantsColor(env, stdout) ? 1 : 0 });
  const lines = stripControls(diff)
    .trimEnd()
    .split('\n')
    .map((line) => {
      if (/^(#|diff --git|---|\+\+\+) /.test(line)) return chalk.bold(line);
      if (line.startsWith('@@')) return chalk.cyan(line);
      return line.startsWith('+') ? chalk.green(line) : line.startsWith('-') ? chalk.red(line) : line;
    });
  return lines.join('\n');
}
