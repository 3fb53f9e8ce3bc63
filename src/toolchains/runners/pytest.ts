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
  // -v puts the result after the test. With xdist it comes first, as it does in the summary of -rA.
  const titles = (words: string): string[] => {
    const after = captures(output, new RegExp(String.raw`^([^\s:]+::.{1,400}?) (?:${words})\b`, 'gm'));
    const first = String.raw`^(?:\[gw\d+\] (?:\[[ \d/%]+\] )?)?(?:${words}) ([^\s:]+::.*?)(?: - .*| <- .*| ?)$`;
    return [...new Set([...after, ...captures(output, new RegExp(first, 'gm'))])].map(titleOf);
  };
  testReport.loaded = !/^_+ ERROR collecting /m.test(output);
  testReport.cutShort = /^!+ (xdist\S* Interrupted: )?stopping after \d+ failures/m.test(output);
  testReport.names = {
    passed: titles('PASSED|XPASS'),
    failed: [...titles('FAILED|ERROR'), ...captures(output, /^ERROR ([^\s:]+\.py)(?: - .*)?$/gm)],
    skipped: titles('SKIPPED|XFAIL'),
  };
  return testReport;
};

/** A parameter may hold the separator too. */
function titleOf(id: string): string {
  const [path = '', ...parameters] = id.split('[');
  return [lastPart(path, '::').replace(/ <- .*/, ''), ...parameters].join('[');
}
