import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readTestReport } from '../../src/gate/test-report.ts';

// One suite for every runner: `adds` and `stands alone` pass, `divides` is skipped, and `subtracts` fails when red.
const output = (name) => readFileSync(new URL(`captured/${name}.txt`, import.meta.url), 'utf8');
const testReport = (name) => readTestReport(output(name));
const counts = ({ passed, failed, skipped }) => [passed, failed, skipped];

const COUNTING = [
  'node-tap',
  'node-spec',
  'tape',
  'mocha',
  'mocha-dot',
  'jest',
  'vitest',
  'vitest-verbose',
  'pytest',
  'pytest-quiet',
  'pytest-verbose',
  'go-verbose',
  'cargo',
  'cargo-quiet',
];
const NAMING = [
  'node-tap',
  'node-spec',
  'tape',
  'mocha',
  'jest',
  'vitest-verbose',
  'pytest-verbose',
  'go-verbose',
  'cargo',
];

describe('the census of captured output', () => {
  it.each(COUNTING)('counts for %s', (runner) => {
    // Cargo goes on to its doctest only when all else has passed.
    const doctests = runner.startsWith('cargo') ? 1 : 0;
    expect(counts(testReport(`${runner}-red`))).toEqual([2, 1, 1]);
    expect(counts(testReport(`${runner}-green`))).toEqual([3 + doctests, 0, 1]);
    expect(testReport(`${runner}-red`)).toMatchObject({ loaded: true, counted: true });
  });

  it.each([...COUNTING.filter((runner) => runner !== 'mocha-dot'), 'go'])('names the failure for %s', (runner) => {
    expect(testReport(`${runner}-red`).names.failed).toContainEqual(expect.stringMatching(/^(test_?)?subtracts$/i));
  });

  it.each(NAMING)('gives a test the same name, failing or passing, for %s', (runner) => {
    const { passed, skipped } = testReport(`${runner}-green`).names;
    expect(passed).toEqual(expect.arrayContaining(testReport(`${runner}-red`).names.failed));
    expect(skipped).toEqual([expect.stringMatching(/^(test_?)?divides$/i)]);
  });

  it.each(['node-tap', 'node-spec', 'mocha', 'jest', 'vitest', 'pytest', 'go', 'cargo'])(
    'knows a failure to load for %s',
    (runner) => {
      expect(testReport(`${runner}-broken`)).toMatchObject({ loaded: false, passed: 0 });
    },
  );

  it.each(['node-tap', 'node-spec'])('is not taken in by a file that exits, for %s', (runner) => {
    expect(testReport(`${runner}-exit`)).toMatchObject({
      names: { passed: [] },
      silentFiles: ['/project/test/math.test.js'],
    });
  });

  it('claims no count where go prints none', () => {
    expect(testReport('go-green').counted).toBe(false);
    expect(testReport('go-none')).toMatchObject({ counted: true, passed: 0 });
  });

  it('counts deselected tests as skipped', () => {
    expect(counts(testReport('pytest-deselected'))).toEqual([2, 0, 2]);
  });

  it('adds up several runners, whatever their line ends', () => {
    const both = (output('mocha-red') + output('pytest-green') + output('pytest-quiet-red')).replaceAll('\n', '\r\n');
    expect(counts(readTestReport(both))).toEqual([7, 2, 3]);
  });

  it('is unknown for any other output', () => {
    expect(readTestReport('ok\nAll 3 tests passed\nbuilt 2 targets in 0.5s\n')).toBeUndefined();
  });
});
