import { emptyTestReport, type Result, reportOf, type TestReportReader } from './test-report.ts';

/** A signal's name may come before the stars, and a reason may carry the time over to the next line. */
const RESULT = /^ *\d+\/\d+ +Test +#\d+: (.+?) (?:\.+|(?= {3}|\*{3})) *\**(\S.*?)(?: +[\d.]+ sec)?$/gm;

export const readCtest: TestReportReader = (output) => {
  if (!/^\d+% tests passed\b/m.test(output)) {
    return /^(No tests were found!!!|No test configuration file found!)$/m.test(output) ? emptyTestReport() : undefined;
  }
  return reportOf(Array.from(output.matchAll(RESULT), ([, title = '', status = '']) => [resultOf(status), title]));
};

function resultOf(status: string): Result {
  if (status === 'Passed') return 'passed';
  return /^Skipped$|\(Disabled\)$/.test(status) ? 'skipped' : 'failed';
}
