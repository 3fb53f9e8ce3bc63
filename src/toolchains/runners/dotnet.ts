import { captures, emptyTestReport, type TestReportReader, totalOf } from './test-report.ts';

/** VSTest's summary on one line and on several, then the Microsoft Testing Platform's. */
const SUMMARIES = [
  /^(?:Passed|Failed|Skipped)! +- (Failed: +\d+, Passed: +\d+, Skipped: +\d+)/gm,
  /^Total tests: \d+((?:\n +\w+: \d+)+)/gm,
  /^Test run summary: .*\n((?:\s+.*\n){0,40}? +total: \d+(?:\n +\w+: \d+)+)/gm,
];

export const readDotnet: TestReportReader = (output) => {
  const summaries = SUMMARIES.flatMap((pattern) => captures(output, pattern));
  const loaded = !/^\S.{0,400}: error (CS|FS|BC)\d+: /m.test(output);
  if (summaries.length === 0) return loaded ? undefined : { ...emptyTestReport(), loaded };
  const titles = (word: string): string[] =>
    [
      ...captures(output, new RegExp(`^ {2}${word} (\\S.*?)(?: \\[[<\\d][^\\]]*\\])?$`, 'gm')),
      ...captures(output, new RegExp(`^${word.toLowerCase()} (\\S.*) \\([\\dmsh ]+\\)$`, 'gm')),
    ].map((title) => title.replace(/^[\w.+]+\.(?=\w+($|\(| \())/, ''));
  return {
    ...emptyTestReport(),
    passed: totalOf(summaries, 'Passed|succeeded'),
    failed: totalOf(summaries, 'Failed|failed'),
    skipped: totalOf(summaries, 'Skipped|skipped'),
    names: { passed: titles('Passed'), failed: titles('Failed'), skipped: titles('Skipped') },
    loaded,
  };
};
