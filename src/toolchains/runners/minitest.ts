import { captures, type TestReportReader, tally } from './test-report.ts';

const SUMMARY = /^(\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors, .*)$/gm;
/** Between a test's name and its time comes whatever it prints. */
const LISTED = /^[^\s#][^#\n]{0,200}#(test_.{1,400}?) = (?:(?!#test_)[\s\S]){0,4000}?\d+\.\d\d s = ([.SFE])/gm;
const FAILURE = /^(?: +\d+\) )?(?:Failure|Error):\n[^#\n]{1,200}#(.{1,400}?)(?: \[.*\])?:$/gm;

/** Minitest, which Rails's runner is too, and the counts of test-unit. */
export const readMinitest: TestReportReader = (output) => {
  const summaries = captures(output, SUMMARY);
  if (summaries.length === 0) return undefined;
  const testReport = tally(summaries, {
    runs: 'passed',
    tests: 'passed',
    failures: 'failed',
    errors: 'failed',
    skips: 'skipped',
    pendings: 'skipped',
    omissions: 'skipped',
  });
  testReport.passed = Math.max(0, testReport.passed - testReport.failed - testReport.skipped);
  const listed = [...output.matchAll(LISTED)];
  const titles = (mark: string): string[] => listed.flatMap(([, id = '', is]) => (is === mark ? titleOf(id) : []));
  testReport.names = { passed: titles('.'), failed: captures(output, FAILURE).map(titleOf), skipped: titles('S') };
  return testReport;
};

/** A spec is numbered by its place, which a new one above it moves. */
function titleOf(method: string): string {
  return method.replace(/^test_\d{4}_/, '');
}
