import { digest } from '../../../system/digest.ts';
import { oneLine, stripControls } from '../../../system/text.ts';

export interface SeenError {
  /** The same for the same error, whatever its line numbers, timings and temporary paths. */
  signature: string;
  line: string;
}

const EDGE = 2 ** 16;
const PASSING = /^(?:[✓✔√]|ok\b|PASS\b|# Subtest|--- PASS|=== RUN|npm (?:ERR!|error|warn))|\bPASSED\b|\.\.\. ok$/;
const MESSAGE =
  /^(?:E +|\d+\) |Uncaught )?[\w.]*(?:Error|Exception)(?: \[\w+\])?:|(?:^|[ :])error(?: TS\d+|\[E\d+\])?:|^(?:panic|fatal|ERROR):|^E +assert|panicked at|Segmentation fault|undefined reference|(?:command|:) not found|No such file/;
const FAILING_TEST = /^(?:not ok\b|(?:--- )?FAIL(?:ED)?\b|[✖✗×●] )/;

/** The error that `output` is about, if it plainly holds one. */
export function errorIn(output: string, root: string): SeenError | undefined {
  const lines = linesOf(output, root).filter((line) => !PASSING.test(line));
  const index = lines.findIndex((line) => MESSAGE.test(line));
  const test = lines.find((line) => FAILING_TEST.test(line));
  if (index < 0) return test === undefined ? undefined : seen(test);

  // Some messages only begin on their first line.
  const length = /(?::|\|-?)$/.test(lines[index] ?? '') ? 3 : 1;
  const message = lines
    .slice(index, index + length)
    .join(' ')
    .replace(/^error: \|-? /, '');
  // Every failed assertion reads alike, and only the name of its test tells it apart.
  return seen(message, /assert|expect/i.test(message) ? test : undefined);
}

/** For a command that failed in words that we do not know: its last ones. */
export function lastWordsOf(output: string, root: string): SeenError | undefined {
  const words = linesOf(output, root).slice(-3).join(' ');
  return words === '' ? undefined : seen(words);
}

function linesOf(output: string, root: string): string[] {
  const edges = output.length > 2 * EDGE ? `${output.slice(0, EDGE)}\n${output.slice(-EDGE)}` : output;
  return edges
    .split('\n')
    .map((line) => stripControls(line.slice(0, 600)).replaceAll(`${root}/`, '').trim())
    .filter(Boolean);
}

function seen(line: string, test = ''): SeenError {
  const masked = `${test} ${line}`
    .replace(/\/(?:tmp|var\/folders)\/[^\s/]+/g, '/tmp')
    .replace(/\b0x[\da-f]+|\b[\da-f]{8,}\b|\b\d+(?:\.\d+)?/gi, '#')
    .replace(/\s+/g, ' ');
  return { signature: digest(masked), line: oneLine(line, 120) };
}
