import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkIn } from '../../src/workflows/repair/hook/commands.ts';
import { errorIn } from '../../src/workflows/repair/hook/error-signature.ts';
import { Scratch } from '../support/scratch.ts';

describe('the check in a command', () => {
  const { dir } = new Scratch();
  const read = (typed) => checkIn(typed, dir, dir)?.command;

  test.each([
    'npm test',
    'pnpm --filter api run test:unit',
    'CI=1 npx vitest run -t "a|b"',
    'uv run pytest -x',
    '.venv/bin/python -m pytest',
    'node --test',
    'go test ./...',
    './check.sh',
    'npm run build && npm test',
  ])('`%s` is one', (typed) => {
    expect(read(typed)).toBe(typed);
  });

  test.each([
    'npm publish',
    'npm test && git push',
    'npm test; rm -r build',
    'npm test $(date)',
    'make test deploy',
    'npx jest -u',
    'cd / && npm test',
    'node latest.js',
    'cat test.log',
    'npm test | tail\nrm a',
  ])('`%s` is never run again', (typed) => {
    expect(read(typed)).toBeUndefined();
  });

  test('loses its viewer, and its paths into the checkout', () => {
    expect(read(`node ${dir}/test/a.js 2>&1 | head -5`)).toBe('node ./test/a.js');
  });

  test('never holds another command', () => {
    const word = fc.constantFrom('npm test', 'rm x', ' && ', '; ', ' | ', ' & ', '\n', '`', 'tail', ' ');
    fc.assert(
      fc.property(fc.array(word), (words) => !/[;&|\n`] *rm/.test(read(words.join('')) ?? '')),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('an error', () => {
  const signature = (output) => errorIn(output, '/repo')?.signature;
  const tap = (name, got) =>
    `# Subtest: ${name}\nnot ok 1 - ${name}\n  error: |-\n    Expected values to be equal:\n\n    ${got} !== 3`;

  test.each([
    ['/repo/a.ts(1,5): error TS2304: no x', '\x1b[31ma.ts(20,9): error TS2304: no x\x1b[0m'],
    ['Error: cannot open /tmp/ab12Xy/f at 0x7f3a', 'Error: cannot open /tmp/Qz9/f at 0x11b2'],
    ['--- FAIL: TestAdd (0.01s)', '--- FAIL: TestAdd (0.20s)'],
    [tap('adds', 1), tap('adds', -0)],
  ])('%j is the same as %j', (one, other) => {
    expect(signature(one)).toBeDefined();
    expect(signature(one)).toBe(signature(other));
  });

  test('in another test is another error', () => {
    expect(signature(tap('adds', 1))).not.toBe(signature(tap('divides', 1)));
  });

  test('is not found in the name of a test that passed', () => {
    expect(signature('✓ prints error: bad input\nok 2 - TypeError: thrown\nt.py::test_error: PASSED')).toBeUndefined();
  });
});
