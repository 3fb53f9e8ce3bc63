import { emptyTestReport, type TestReportReader } from './test-report.ts';

const SUMMARY = /^Ran (\d+) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$/gm;
const FAILURE = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+ \([\w.]+\))/gm;
/** Between a test's name and its result come its docstring and whatever it prints. */
const STARTED = /^(\w+ \([\w.]+\))(?: \.\.\. |$)/m;
const NOT_A_TEST = /^(setUp|tearDown)(Class|Module) |\(unittest\.loader\./;

/** Python's unittest, which Django's runner is too. */
export const readUnittest: TestReportReader = (output) => {
  const summaries = [...output.matchAll(SUMMARY)];
  if (summaries.length === 0) return undefined;
  const sum = (counts: (string | undefined)[]): number => counts.reduce((total, n) => total + Number(n ?? 0), 0);
  const outcomes = summaries.flatMap(([, , details = '']) => details.split(', '));
  const counted = (words: RegExp): number => sum(outcomes.map((outcome) => words.exec(outcome)?.[1]));
  // Each failing subtest is counted and named apart, but they are one test.
  const failures = new Set(Array.from(output.matchAll(FAILURE), ([, id = '']) => id));
  const failed = failures.size || counted(/^(?:failures|errors|unexpected successes)=(\d+)/);
  const skipped = counted(/^(?:skipped|expected failures)=(\d+)/);
  const testReport = { ...emptyTestReport(), failed, skipped };
  testReport.passed = Math.max(0, sum(summaries.map(([, ran]) => ran)) - failed - skipped);
  testReport.loaded = ![...failures].some((id) => NOT_A_TEST.test(id));
  testReport.names.failed = [...failures].map(titleOf);

  const [, ...listed] = output.split(STARTED);
  for (let at = 0; at < listed.length; at += 2) {
    const [id = '', said = ''] = listed.slice(at, at + 2);
    if (failures.has(id) || NOT_A_TEST.test(id)) continue;
    const isSkipped = /(^|\.\.\. )(skipped ['"]|expected failure$)/m.test(said);
    testReport.names[isSkipped ? 'skipped' : 'passed'].push(titleOf(id));
  }
  return testReport;
};

function titleOf(id: string): string {
  return id.slice(0, id.indexOf(' '));
}
