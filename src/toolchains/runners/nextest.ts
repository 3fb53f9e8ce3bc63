import { captures, lastPart, type TestReportReader, tally } from './test-report.ts';

const SUMMARY = /^ +Summary \[ *[\d.]+s\] ([\d/]+ tests? run: .*)$/gm;
const RUN = /^ +Starting \d+ tests? across [\s\S]*?^ +Summary \[/gm;

export const readNextest: TestReportReader = (output) => {
  const summaries = captures(output, SUMMARY);
  if (summaries.length === 0) return undefined;
  const words = { passed: 'passed', failed: 'failed', timed: 'failed', exec: 'failed', skipped: 'skipped' } as const;
  const testReport = tally(summaries, words);
  // Each failure is listed twice, and once more for each retry.
  const ids = (status: string): string[] => [
    ...new Set(captures(output, new RegExp(`^ +(?:TRY \\d+ )?(?:${status}) \\[.*?\\] (?:\\(.*?\\) )?(.*)$`, 'gm'))),
  ];
  const passed = new Set(ids('PASS|LEAK'));
  const titleOf = (id: string): string => lastPart(lastPart(id, ' '), '::');
  testReport.names = {
    passed: [...passed].map(titleOf),
    failed: ids('FAIL|TIMEOUT|ABORT|SIG\\w+').flatMap((id) => (passed.has(id) ? [] : titleOf(id))),
    skipped: ids('SKIP').map(titleOf),
  };
  testReport.cutShort = summaries.some((line) => /^\d+\/\d+ /.test(line));
  return testReport;
};

/** Nextest shows what Cargo's own harness said of each failure, which must not be counted again. */
export function withoutNextest(output: string): string {
  return output.replace(RUN, '');
}
