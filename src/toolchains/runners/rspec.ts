import { captures, type TestReport, type TestReportReader, tally } from './test-report.ts';

const SUMMARY = /^Finished in .*\(files took .*\)\n(\d+ examples?, \d+ failures?.*)$/gm;
const END_OF_LIST = /^(Pending: \(|Failures:$|Finished in |Top \d+ slowest)/m;

export const readRspec: TestReportReader = (output) => {
  const summaries = captures(output, SUMMARY);
  if (summaries.length === 0) return undefined;
  const words = { example: 'passed', examples: 'passed', failure: 'failed', failures: 'failed' } as const;
  const testReport = tally(summaries, { ...words, pending: 'skipped' });
  testReport.passed -= testReport.failed + testReport.skipped;
  testReport.loaded = !summaries.some((line) => line.endsWith('outside of examples'));
  const listed = examplesIn(output.split(END_OF_LIST)[0] ?? '');
  // What a test prints may look like an example, so the list counts only where it adds up.
  if (listed.passed.length === testReport.passed && listed.failed.length === testReport.failed) {
    testReport.names = listed;
  } else testReport.names.failed = captures(output, /^rspec \S+ # (.*)$/gm);
  return testReport;
};

/** The documentation format is an outline, whose leaves are the examples. */
function examplesIn(outline: string): TestReport['names'] {
  const names: TestReport['names'] = { passed: [], failed: [], skipped: [] };
  const lines = Array.from(outline.matchAll(/^((?: {2})+)(\S.*)$/gm), ([, indent = '', text = '']) => ({
    indent,
    text,
  }));
  for (const [index, { indent, text }] of lines.entries()) {
    if ((lines[index + 1]?.indent.length ?? 0) > indent.length) continue;
    const [title = '', mark] = text.split(/ \((FAILED) - \d+\)$| \(PENDING: .*\)$/);
    names[mark ? 'failed' : title === text ? 'passed' : 'skipped'].push(title);
  }
  return names;
}
