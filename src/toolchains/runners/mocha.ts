import { captures, emptyTestReport, type TestReportReader, tally, untimed } from './test-report.ts';

export const readMocha: TestReportReader = (output) => {
  const end = output.search(/^ {0,2}\d+ passing \(\d+\w{1,2}\)$/m);
  if (end < 0) return / Exception during run: /.test(output) ? { ...emptyTestReport(), loaded: false } : undefined;
  const summaries = captures(output, /^ {0,2}(\d+ (?:passing|failing|pending))(?: \(\w+\))?$/gm);
  const testReport = tally(summaries, { passing: 'passed', failing: 'failed', pending: 'skipped' });
  // After the summary come the failures' diffs, whose lines look like those of the list.
  const list = output.slice(0, end);
  testReport.names = {
    passed: captures(output, /^ {2,80}[✔✓] (.*)$/gm).map(untimed),
    failed: captures(list, /^ {2,80}\d+\) (.*)$/gm),
    skipped: captures(list, /^ {2,80}- (.*)$/gm),
  };
  // A hook that fails is counted as a failure, and its tests as nothing.
  testReport.loaded = !testReport.names.failed.some((title) =>
    /^"(before|after) (all|each)" hook|^Uncaught error/.test(title),
  );
  return testReport;
};
