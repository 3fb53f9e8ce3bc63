import { captures, lastPart, type TestReportReader, tally } from './test-report.ts';

export const readBun: TestReportReader = (output) => {
  if (!/^Ran \d+ tests? across \d+ files?\./m.test(output)) return undefined;
  const summaries = captures(output, /^ +(\d+ (?:pass|fail|skip|todo))$/gm);
  const testReport = tally(summaries, { pass: 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' });
  // A long run ends by listing again what did not pass.
  const list = output.replace(/^\d+ tests? (?:skipped|todo|failed):\n(?:.+\n)+/gm, '');
  const titles = (marks: string): string[] =>
    captures(list, new RegExp(`^(?:${marks}) (.*?)(?: \\[[\\d.]+m?s\\])?$`, 'gm')).map((path) => lastPart(path, ' > '));
  testReport.names = {
    passed: titles('\\(pass\\)|✓'),
    failed: titles('\\(fail\\)|✗'),
    skipped: titles('\\(skip\\)|\\(todo\\)|»|✎'),
  };
  testReport.loaded = !/^# Unhandled error between tests$/m.test(output);
  return testReport;
};
