import {
  emptyTestReport,
  lastPart,
  type Result,
  type TestReport,
  type TestReportReader,
  untimed,
} from './test-report.ts';

const TAP_POINT = /^ {0,80}(ok|not ok)(?: \d+)?(?: -)?(?: (.*))?$/gm;
const SPEC_POINT = /^ {0,80}([✔✖﹣⚠]) (.*)$/gm;
const SCRIPT_PATH = /^(\/.*|\S+)\.[cm]?[jt]sx?$/;

/** TAP, from any producer; node:test prints it when its output is not a terminal, up to Node 22. */
export const readTap: TestReportReader = (output) => {
  if (!/^1\.\.\d+/m.test(output)) return undefined;
  const testReport = emptyTestReport();
  for (const [, status, text = ''] of output.matchAll(TAP_POINT))
    addPoint(testReport, status === 'ok' ? 'passed' : 'failed', text);
  return /^# suites \d+$/m.test(output) ? withNodeTotals(testReport, output, '#') : testReport;
};

/** node:test's `spec` reporter. */
export const readNodeSpec: TestReportReader = (output) => {
  if (!/^ℹ suites \d+$/m.test(output)) return undefined;
  const testReport = emptyTestReport();
  for (const [, mark, text = ''] of output.matchAll(SPEC_POINT)) {
    if (text !== 'failing tests:')
      addPoint(testReport, mark === '✔' ? 'passed' : mark === '✖' ? 'failed' : 'skipped', text);
  }
  testReport.names.failed = [...new Set(testReport.names.failed)];
  return withNodeTotals(testReport, output, 'ℹ');
};

function addPoint(testReport: TestReport, status: Result, text: string): void {
  const [written = '', directive = ''] = text.split(/(?:^| )# /);
  const result = /^(skip|todo)/i.test(directive) ? 'skipped' : status;
  const title = untimed(written.trim()).replace(/\\([#\\])/g, '$1');
  testReport[result]++;
  // node:test reports a file as one test when it heard from none inside it.
  if (!SCRIPT_PATH.test(title)) testReport.names[result].push(title);
  else if (result === 'passed') testReport.silentFiles.push(title);
  else {
    testReport.names[result].push(lastPart(title, '/'));
    testReport.loaded &&= result !== 'failed';
  }
}

/** node:test prints suites as points too, but leaves them out of its totals. */
function withNodeTotals(testReport: TestReport, output: string, mark: string): TestReport {
  const total = (words: string): number =>
    [...output.matchAll(new RegExp(`^${mark} (?:${words}) (\\d+)$`, 'gm'))].reduce((sum, [, n]) => sum + Number(n), 0);
  return { ...testReport, passed: total('pass'), failed: total('fail|cancelled'), skipped: total('skipped|todo') };
}
