import { captures, emptyTestReport, type TestReportReader } from './test-report.ts';

export const readGo: TestReportReader = (output) => {
  const packages = captures(output, /^(?:ok {2}|FAIL|\? {3})\t(\S.*)$/gm);
  if (packages.length === 0) return undefined;
  const titles = (word: string): string[] => captures(output, new RegExp(`^ {0,80}--- ${word}: (\\S+)`, 'gm'));
  const names = { passed: titles('PASS'), failed: titles('FAIL'), skipped: titles('SKIP') };
  return {
    ...emptyTestReport(),
    passed: names.passed.length,
    failed: names.failed.length,
    skipped: names.skipped.length,
    names,
    // Without -v only failures are printed, unless there was nothing at all to run.
    counted: /^=== RUN /m.test(output) || packages.every((line) => /\[no test(s to run| files)\]$/.test(line)),
    loaded: !packages.some((line) => /\[(build|setup) failed\]$/.test(line)),
  };
};
