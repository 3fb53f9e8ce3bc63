import { withoutNextest } from './nextest.ts';
import { captures, emptyTestReport, lastPart, type TestReportReader, tally } from './test-report.ts';

export const readCargo: TestReportReader = (whole) => {
  const output = withoutNextest(whole);
  const summaries = captures(output, /^test result: (?:ok|FAILED)\. (.*)$/gm);
  const loaded = !/^error: could not compile /m.test(output);
  if (summaries.length === 0) return loaded ? undefined : { ...emptyTestReport(), loaded };
  const testReport = tally(summaries, {
    passed: 'passed',
    failed: 'failed',
    ignored: 'skipped',
    'filtered out': 'skipped',
  });
  // A doctest is named by its line, which any edit above it moves.
  const titles = (pattern: RegExp): string[] =>
    captures(output, pattern).map((path) => lastPart(path, '::').replace(/ \(line \d+\)| - should panic$/g, ''));
  testReport.names = {
    passed: titles(/^test (.{1,400}) \.\.\. ok$/gm),
    failed: titles(/^---- (.{1,400}) stdout ----$/gm),
    skipped: titles(/^test (.{1,400}) \.\.\. ignored/gm),
  };
  // With --no-fail-fast it goes on to the other targets, and then lists those that failed.
  testReport.cutShort = testReport.failed > 0 && !/^error: \d+ targets? failed/m.test(output);
  return testReport;
};
