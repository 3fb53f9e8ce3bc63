import { captures, emptyTestReport, lastPart, type TestReportReader, tally } from './test-report.ts';

const SUMMARY =
  /^(?:=+ )?((?:\d+ [a-z ]{1,24}(?:, \d+ [a-z ]{1,24}){0,12})|no tests ran|no tests collected.{0,40}) in [\d.]+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$/gm;

export const readPytest: TestReportReader = (output) => {
  const summaries = captures(output, SUMMARY).filter((line) =>
    /passed|failed|error|skipped|deselected|warning|collected|no tests/.test(line),
  );
  if (summaries.length === 0) {
    return /^ImportError while loading conftest/m.test(output) ? { ...emptyTestReport(), loaded: false } : undefined;
  }
  const testReport = tally(summaries, {
    passed: 'passed',
    xpassed: 'passed',
    failed: 'failed',
    error: 'failed',
    errors: 'failed',
    skipped: 'skipped',
    xfailed: 'skipped',
    deselected: 'skipped',
  });
  const titles = (pattern: RegExp): string[] => captures(output, pattern).map((id) => lastPart(id, '::'));
  testReport.loaded = !/^_+ ERROR collecting /m.test(output);
  testReport.names = {
    passed: titles(/^(\S.{0,400}) (?:PASSED|XPASS)\b/gm),
    failed: captures(output, /^(?:FAILED|ERROR) (\S.*)$/gm).map((line) => lastPart(line.split(' - ')[0] ?? '', '::')),
    skipped: titles(/^(\S.{0,400}) (?:SKIPPED|XFAIL)\b/gm),
  };
  return testReport;
};
