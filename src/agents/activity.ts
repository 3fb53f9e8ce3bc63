import { realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { diffLines } from 'diff';
import { ifExists, isInside } from '../system/files.ts';
import { oneLine } from '../system/text.ts';

export interface Edit {
  before: string;
  after: string;
}

const WIDTH = 160;
const SHELL_WRAPPER = /^(?:\S*\/)?(?:ba|z)?sh -l?c (['"]?)(.*)\1$/s;

/** Puts what an agent does into one line each, with paths as they are from the root of its workspace. */
export class Activity {
  /** Agents report the path with its symlinks resolved, as on macOS, where /tmp is one. */
  private readonly roots: string[];

  constructor(
    private readonly cwd: string,
    private readonly say: (summary: string) => void,
  ) {
    this.roots = [ifExists(() => realpathSync(cwd)) ?? cwd, cwd];
  }

  file(verb: string, path: string, edits: readonly Edit[] = []): void {
    this.say(oneLine(`${verb} ${this.inWorkspace(path) ?? path}${lineCounts(edits)}`, WIDTH));
  }

  command(line: string): void {
    this.other(`run ${SHELL_WRAPPER.exec(line.slice(0, 4000))?.[2] ?? line}`);
  }

  other(text: string): void {
    const shorten = (said: string, root: string): string => said.replaceAll(`${root}/`, '').replaceAll(root, '.');
    this.say(oneLine(this.roots.reduce(shorten, text), WIDTH));
  }

  /** `path` from the workspace's root, or undefined where it lies outside. */
  inWorkspace(path: string): string | undefined {
    const full = resolve(this.cwd, path);
    const root = this.roots.find((candidate) => isInside(candidate, full));
    return root && (relative(root, full) || '.');
  }
}

function lineCounts(edits: readonly Edit[]): string {
  if (edits.length === 0) return '';
  let [added, removed] = [0, 0];
  for (const { before, after } of edits) {
    const changes =
      before === '' ? undefined : diffLines(before, after, { maxEditLength: 500, ignoreNewlineAtEof: true });
    // A new file, or one so far rewritten that comparing would be slow.
    if (!changes) [added, removed] = [added + countLines(after), removed + countLines(before)];
    for (const change of changes ?? []) {
      if (change.added) added += change.count;
      if (change.removed) removed += change.count;
    }
  }
  return ` (+${added}/-${removed})`;
}

function countLines(text: string): number {
  return text === '' ? 0 : text.split('\n').length - (text.endsWith('\n') ? 1 : 0);
}
