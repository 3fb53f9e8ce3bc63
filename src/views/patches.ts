import { Chalk } from 'chalk';
import { oneLine, stripControls } from '../system/text.ts';

/** As bytes that `git apply` reads. It passes over the heading that tells one item's patch from the next. */
export function rawPatches(diffs: ReadonlyMap<string, Buffer>): Buffer {
  const heading = (item: string): Buffer => Buffer.from(diffs.size > 1 ? `# ${oneLine(item)}\n` : '');
  return Buffer.concat([...diffs].flatMap(([item, patch]) => [heading(item), patch]));
}

export function patchesOnScreen(diffs: ReadonlyMap<string, Buffer>, color: boolean): string {
  const chalk = new Chalk({ level: color ? 1 : 0 });
  const tints: Record<string, (line: string) => string> = {
    '+': chalk.green,
    '-': chalk.red,
    '@': chalk.cyan,
    '#': chalk.bold,
  };
  const lines = stripControls(rawPatches(diffs).toString()).split('\n');
  return lines.map((line) => tints[line.charAt(0)]?.(line) ?? line).join('\n');
}
