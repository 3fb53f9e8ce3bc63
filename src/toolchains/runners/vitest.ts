import { captures, emptyTestReport, lastPart, type TestReportReader, tally, untimed } from './test-report.ts';

const FILE_LINE = / \(\d+ tests?( \|.*)?\)/;

export const readVitest: TestReportReader = (output) => {
  const summaries = captures(output, /^ {0,8}Tests {2}(\d.*|no tests)$/gm);
  if (summaries.length === 0) return /^No test files found, exiting/m.test(output) ? emptyTestReport() : undefined;
  const testReport = tally(summaries, {
    passed: 'passed',
    'expected fail': 'skipped',
    failed: 'failed',
    skipped: 'skipped',
    todo: 'skipped',
  });
  const titles = (pattern: RegExp): string[] =>
    captures(output, pattern).flatMap((line) => (FILE_LINE.test(line) ? [] : untimed(lastPart(line, ' > '))));
  testReport.loaded = !/ Failed Suites \d/.test(output);
  testReport.names = {
    passed: titles(/^ {1,80}✓ (.*)$/gm),
    failed: captures(output, /^ FAIL {2}(.*)$/gm).map((line) => lastPart(line, ' > ').replace(/ \[ \S+ \]$/, '')),
    skipped: titles(/^ {1,80}↓ (.*)$/gm),
  };
  return testReport;
};
