import { captures, emptyTestReport, lastPart, type TestReportReader, tally } from './test-report.ts';

/** Gradle's console counts tests only where some fail. The rest is in its XML. */
export const readGradle: TestReportReader = (output) => {
  if (!/^BUILD (SUCCESSFUL|FAILED) in /m.test(output)) return undefined;
  const titles = (word: string): string[] =>
    captures(output, new RegExp(`^(\\S.{0,300} > .{1,300}) ${word}$`, 'gm')).map((line) =>
      lastPart(line, ' > ').replace(/\(\)$/, ''),
    );
  const names = { passed: titles('PASSED'), failed: titles('FAILED'), skipped: titles('SKIPPED') };
  const summaries = captures(output, /^(\d+ tests? completed(?:, \d+ \w+)*)$/gm);
  const loaded = !/^> Task \S*:compile\w+ FAILED$/m.test(output);
  if (loaded && summaries.length === 0 && Object.values(names).flat().length === 0) return undefined;
  // The first word of a summary stands for all of its tests.
  const summed = tally(summaries, { test: 'passed', tests: 'passed', failed: 'failed', skipped: 'skipped' });
  const passed = Math.max(summed.passed - summed.failed - summed.skipped, names.passed.length);
  return {
    ...emptyTestReport(),
    passed,
    failed: summed.failed,
    skipped: Math.max(summed.skipped, names.skipped.length),
    names,
    counted: summaries.length > 0 || names.passed.length > 0,
    loaded,
  };
};
