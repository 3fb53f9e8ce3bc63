import { captures, emptyTestReport, lastPart, type TestReportReader, totalOf } from './test-report.ts';

/** Maven's console names only what failed. The rest is in Surefire's XML. */
export const readSurefire: TestReportReader = (output) => {
  const text = output.replace(/^\[(INFO|WARNING|WARN|ERROR)\] /gm, '');
  // The same line with a time after it is one class's share.
  const summaries = captures(text, /^(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$/gm);
  const loaded = !/^(COMPILATION ERROR :|The forked VM terminated without)/m.test(text);
  if (summaries.length === 0) {
    // A reactor prints this for its modules without tests, even where -q hides the others' counts.
    const ranNone = /^(Tests are skipped|No tests to run)\.$/m.test(text) && !/^Running \S+$/m.test(text);
    return ranNone || !loaded ? { ...emptyTestReport(), loaded } : undefined;
  }
  const [failed, skipped] = [totalOf(summaries, 'Failures|Errors'), totalOf(summaries, 'Skipped')];
  const failures = captures(text, /^(\S.{0,400}?)(?: --| ) Time elapsed: .{1,24} <<< (?:FAILURE|ERROR)!$/gm);
  return {
    ...emptyTestReport(),
    passed: totalOf(summaries, 'Tests run') - failed - skipped,
    failed,
    skipped,
    names: { passed: [], failed: failed > 0 ? failures.map(titleOf) : [], skipped: [] },
    loaded,
    cutShort: failed > 0 && /^\S.{0,200} \.* ?SKIPPED$/m.test(text),
  };
};

/** Versions of Surefire print `adds(shop.CartTest)`, `shop.CartTest.adds` or `adds`. */
function titleOf(printed: string): string {
  return lastPart(printed.replace(/\(.*?\)/, ''), '.');
}
