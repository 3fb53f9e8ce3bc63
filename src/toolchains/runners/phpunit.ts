import { captures, emptyTestReport, type TestReportReader, totalOf } from './test-report.ts';

export const readPhpunit: TestReportReader = (output) => {
  const summaries = [
    ...captures(output, /^(Tests: \d+, Assertions: \d+.*)\.$/gm),
    ...captures(output, /^OK \((\d+) tests?, \d+ assertions?\)$/gm).map((count) => `Tests: ${count}`),
  ];
  if (summaries.length === 0) return /^No tests executed!$/m.test(output) ? emptyTestReport() : undefined;
  const [failed, skipped] = [totalOf(summaries, 'Errors|Failures'), totalOf(summaries, 'Skipped|Incomplete')];
  const [, ...sections] = output.split(/^There (?:was|were) \d+ /m);
  const failures = sections
    .filter((section) => /^(error|failure)s?:/.test(section))
    .flatMap((section) => captures(section, /^\d+\) [\w\\]+::(\w+(?: with data set (?:#\d+|".*?"))?)/gm));
  // Only --testdox lists what passed, and it words every title as a sentence.
  const list = output.replace(/^Summary of non-successful tests:[\s\S]*?^Tests: /gm, '');
  const listed = (marks: string): string[] => captures(list, new RegExp(`^ [${marks}] (.*)$`, 'gm'));
  const names = { passed: listed('✔☢⚠'), failed: listed('✘'), skipped: listed('↩∅') };
  if (names.failed.length === 0) names.failed = failures;
  return { ...emptyTestReport(), passed: totalOf(summaries, 'Tests') - failed - skipped, failed, skipped, names };
};
