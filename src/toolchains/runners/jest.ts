import { captures, emptyTestReport, lastPart, type TestReportReader, tally, untimed } from './test-report.ts';

export const readJest: TestReportReader = (output) => {
  const summaries = captures(output, /^Tests: {1,12}(\d.* total)$/gm);
  if (summaries.length === 0) return /^No tests found, exiting/m.test(output) ? emptyTestReport() : undefined;
  const testReport = tally(summaries, { passed: 'passed', failed: 'failed', skipped: 'skipped', todo: 'skipped' });
  const failures = new Set(captures(output, /^ {2}● (.*)$/gm));
  testReport.loaded = !failures.delete('Test suite failed to run');
  failures.delete('Console');
  testReport.names = {
    passed: captures(output, /^ {2,80}✓ (.*)$/gm).map(untimed),
    failed: [...failures].map((title) => lastPart(title, ' › ')),
    skipped: captures(output, /^ {2,80}(?:○ skipped|✎ todo) (.*)$/gm),
  };
  return testReport;
};
