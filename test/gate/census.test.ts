import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readTestReport } from '../../src/gate/test-report.ts';
import { readJunitXml } from '../../src/toolchains/runners/junit-xml.ts';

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

describe('the census by name', () => {
  const xml = (name) => readJunitXml(readFileSync(new URL(`captured/${name}.xml`, import.meta.url), 'utf8'));
  const plain = (titles) => titles.map((title) => title.toLowerCase().replace(/^test|[ _]/g, '')).sort();
  const printing = ['unittest', 'xdist', 'rspec', 'minitest', 'phpunit', 'ctest', 'bun', 'nextest'];

  it.each([
    ...[...printing, 'pnpm', 'turbo', 'nx'].map((runner) => [runner, 'output', testReport]),
    ...['surefire', 'gradle', 'phpunit', 'pytest'].map((runner) => [runner, 'XML', xml]),
  ])('is read for %s from its %s', (runner, _, read) => {
    const [green, red] = [read(`${runner}-green`), read(`${runner}-red`)];
    expect([counts(green), counts(red)]).toEqual([
      [3, 0, 1],
      [2, 1, 1],
    ]);
    expect([plain(red.names.passed), plain(red.names.failed)]).toEqual([['adds', 'standsalone'], ['subtracts']]);
    expect(green.names.passed.toSorted()).toEqual([...red.names.passed, ...red.names.failed].sort());
  });

  it.each(['surefire', 'gradle'])('names a failure in the output of %s as its XML does', (runner) => {
    expect(testReport(`${runner}-red`).names.failed).toEqual(xml(`${runner}-red`).names.failed);
  });

  it('claims no count where Nx hides the packages that passed', () => {
    expect(testReport('nx-hidden-red')).toMatchObject({ counted: false, names: { failed: ['subtracts'] } });
  });

  // Written to VSTest's format, not captured.
  it('is read for dotnet', () => {
    const lines = [
      '  Passed Calc.Tests.Adds [2 ms]',
      '  Failed Calc.Tests.Subtracts(a: 1.5) [< 1 ms]',
      'Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 9 ms - Calc.Tests.dll (net8.0)',
    ];
    const names = { passed: ['Adds'], failed: ['Subtracts(a: 1.5)'] };
    expect(readTestReport(lines.join('\r\n'))).toMatchObject({ passed: 1, failed: 1, names });
  });
});
