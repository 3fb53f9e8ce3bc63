import type { CommandRun, Sample } from '../sample.ts';
import { outputOf, testReportOf } from '../test-report.ts';

/**
 * `unbuilt` is a mutant that a compiler or a linter stopped, before any test could see it. `crashed` is one that only
 * brought down a test which asserts nothing.
 */
export type Fate = 'noticed' | 'crashed' | 'noticed-by-others' | 'survived' | 'unbuilt';

const DID_NOT_BUILD =
  /\berror(\[E\d+\]| (TS|CS)\d+)|:\d+(:\d+)?: (fatal )?error:|COMPILATION ERROR|Compilation failed|\[build failed\]|could not compile|\b(Syntax|Indentation)Error\b|Parse error/;

/**
 * What became of a mutant. `passed` are the runs of the same commands on the judged tree. `red` names the tests that
 * the work turned green, where that is known: an older test that notices says nothing for them.
 */
export function fateOf({ failures }: Sample, passed: readonly CommandRun[], red: readonly string[]): Fate {
  const [failure] = failures;
  if (!failure) return 'survived';
  if (failure.timedOut) return 'noticed';
  const report = testReportOf(failure);
  if (report?.loaded && report.failed > 0) {
    const { failed } = report.names;
    const isTheirs = red.length === 0 || failed.length < report.failed || failed.some((name) => red.includes(name));
    return isTheirs ? 'noticed' : 'noticed-by-others';
  }
  if (failure.install || DID_NOT_BUILD.test(outputOf(failure))) return 'unbuilt';
  // A `grep` for the runner's summary lets nothing through, whatever went wrong.
  if (outputOf(failure).trim() === '') return 'noticed';
  // A search for the runner's "1 passed" prints nothing when the test fails.
  if (/\|\s*(e?grep|rg)\b/.test(failure.command)) return 'noticed';
  // A runner that gave its account of the judged tree, and now names no failure, was stopped by something else.
  return testReportOf(passed.find(({ command }) => command === failure.command)) ? 'unbuilt' : 'noticed';
}

/** Whether the failure is an error that nobody caught, with no word of an expectation. */
export function isCrash({ failures: [failure] }: Sample): boolean {
  const output = failure ? outputOf(failure) : '';
  return (
    /error\b|exception\b|\bpanic|segfault/i.test(output) &&
    !/Assertion|\b(expected|want)\b(?! no Exception)/i.test(output)
  );
}
