import { join, normalize } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Rules } from '../../engine/rules.ts';
import { readLog } from '../../gate/check-log.ts';
import { fence, stripControls } from '../../system/text.ts';
import type { IsolatedCopy } from '../../workspace/isolated-copy.ts';
import { fileAt } from '../../workspace/tree-listing.ts';
import { commandLine, type RepairCheck } from './check.ts';
import { stripLineNumbers } from './line-numbers.ts';

export interface Failure {
  check: RepairCheck;
  exitCode: number;
  log: string;
  /** The changes that a bisection blames, as a diff. */
  suspects?: string;
}

const LOG_READ = 2 ** 20;
const LONGEST_LINE = 1000;
const EXCERPT = 12_000;
const FILES_LISTED = 20;
const FAILING = /^\s{0,40}(not ok|✖|×|✗|●|E {2})|\bFAIL|Error\b|\berror\b|\bpanic|\bfailing\b|Traceback/;
const PASSING = /^\s{0,40}(ok\b|✔|✓|# Subtest)|PASS/;
const TESTS_STAY =
  'Leave what the existing tests expect, their fixtures and snapshots, and the way the check runs exactly as they are. A patch that changes them is rejected. You may add a test, and mend a lint error in a test file.';
const TESTS_MAY_CHANGE =
  'You may correct a test that is itself wrong, and must then say why. Leave the way the check runs as it is: a patch that makes it pass without testing is rejected.';

export function repairPrompt(copy: IsolatedCopy, failure: Failure, rules: Rules, mayChangeTests = false): string {
  const { check, exitCode, log, suspects } = failure;
  const locate = (name: string): string | undefined =>
    [join(check.folder, name), normalize(name)].find((path) => fileAt(copy.tree, path));
  const lines = withRelativePaths(stripControls(readLog(log, LOG_READ).text), copy).split('\n');
  const output = excerpt(lines.map((line) => line.slice(0, LONGEST_LINE)));
  const words = output.split(/[\s'"`()[\],;:=<>]+/).map((word) => word.replace(/\.$/, ''));
  const quoted = [...output.matchAll(/["'(]([^"'()\n:]{1,300})/g)].map(([, name = '']) => name);
  const files = [...new Set([...words, ...quoted].flatMap((word) => locate(word) ?? []))].slice(0, FILES_LISTED);

  const prompt = rules.render('repair', {
    command: fence(commandLine(check), 'sh'),
    exitCode: String(exitCode),
    output: fence(output.trim() === '' ? '(it printed nothing)' : output),
    files: files.length > 0 ? fence(files.join('\n')) : 'It names no file of this project.',
    tests: mayChangeTests ? TESTS_MAY_CHANGE : TESTS_STAY,
    suspects: suspects ? `\n${rules.render('repair-suspects', { diff: fence(suspects, 'diff') })}\n` : '',
  });
  return stripLineNumbers(prompt, (name) => locate(name) !== undefined);
}

/** An agent that is shown the path of the user's own folder may go and edit there. */
function withRelativePaths(text: string, { folder, repository }: IsolatedCopy): string {
  const prefixes = [folder, repository.root].flatMap((path) => [pathToFileURL(path).href, path]);
  return prefixes.reduce((rest, prefix) => rest.replaceAll(`${prefix}/`, '').replaceAll(prefix, '.'), text);
}

/** All of a short output. Of a long one, what surrounds the first failures, and the end. */
function excerpt(lines: readonly string[]): string {
  const chosen = new Set<number>();
  let room = EXCERPT;
  function take(index: number): void {
    const line = lines[index];
    if (line === undefined || chosen.has(index)) return;
    chosen.add(index);
    room -= line.length + 1;
  }
  for (const [index, line] of lines.entries()) {
    if (!FAILING.test(line) || PASSING.test(line)) continue;
    for (let near = index - 3; near < index + 25 && room > EXCERPT / 3; near++) take(near);
  }
  for (let index = lines.length - 1; index >= 0 && room > 0; index--) take(index);
  return [...chosen]
    .sort((a, b) => a - b)
    .map((index) => `${index > 0 && !chosen.has(index - 1) ? '[…]\n' : ''}${lines[index]}`)
    .join('\n');
}
