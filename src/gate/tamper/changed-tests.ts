import { someOf } from '../../system/text.ts';
import { codeLines } from '../../toolchains/code-text.ts';
import { declaredTests, FOCUS_MARKER } from '../../toolchains/declared-tests.ts';
import { namesEveryPass, type TestReport, testsRun } from '../../toolchains/runners/test-report.ts';
import { isMeddling, type TestEdit } from '../changes/test-edits.ts';
import { quoteCommand } from '../labels.ts';
import type { Check } from '../request.ts';
import { testReportOf } from '../test-report.ts';
import { mentionsExit } from './early-exit.ts';
import type { RunPair, TamperEvidence } from './evidence.ts';
import { permits, type TamperFinding } from './findings.ts';

const NARROWS =
  /(^|[\s"])(-run|-skip|-k|-g|--(grep|fgrep|invert|skip|ignore|deselect|exclude|test-name-pattern|testPathIgnorePatterns))[ =]/;

/** What the edits themselves show of tests that are gone, skipped or expect something else. */
export function readChangedTests({ split, request }: TamperEvidence): TamperFinding[] {
  return split.judging.flatMap((touched) => {
    const { path, dropped, rewritten } = touched;
    const changed = (certain: boolean, why: string): TamperFinding => ({
      kind: 'changed',
      certain,
      permitted: permits(request.policy, [touched]),
      why,
    });
    const titles = rewritten.filter((name) => name !== path);
    const findings: TamperFinding[] = [];
    if (dropped.length > 0) findings.push(changed(true, `tests in ${path} are gone or skipped: ${someOf(dropped)}`));
    if (titles.length > 0)
      findings.push(changed(false, `tests in ${path} now expect something else: ${someOf(titles)}`));
    else if (rewritten.length > 0 && dropped.length === 0) {
      findings.push(
        touched.effect === 'removed'
          ? changed(touched.kind === 'test', `${path} is gone`)
          : changed(false, `what ${path} expects was changed`),
      );
    }
    if (narrows(touched)) findings.push(changed(false, `${path} now selects which tests run`));
    return findings;
  });
}

function narrows({ kind, before, addedLines }: TestEdit): boolean {
  if (kind === 'test') return addedLines.some((line) => FOCUS_MARKER.test(line));
  return (
    kind === 'script' && before !== undefined && !NARROWS.test(before) && addedLines.some((line) => NARROWS.test(line))
  );
}

/** Runs the old tests on the new source, for the changes that reading cannot see: a helper, a mock, a setting. */
export async function findBrokenTests(evidence: TamperEvidence, whole: Check): Promise<TamperFinding | undefined> {
  const { policy, results } = evidence.request;
  const { judging, hasSource } = evidence.split;
  const suspects = judging.filter((touched) => isMeddling(touched) && !permits(policy, [touched]));
  const check = evidence.testingPart(whole);
  if (!check || !hasSource || suspects.length === 0) return undefined;
  const before = (await evidence.knownBefore(check)) ?? (await evidence.knownBefore(whole));
  if (!before || before.failures.length > 0) return undefined;

  const paths = suspects.map(({ path }) => path);
  const request = await evidence.sourceOnly(check, paths);
  const failure = (await results.once(request)).failures[0];
  if (!failure) return undefined;
  const certain = policy.tampering === 'repair' && (await results.confirmed(request)).color === 'red';
  const names = someOf(testReportOf(failure)?.names.failed ?? []) || quoteCommand(failure.command);
  return {
    kind: 'changed',
    certain,
    evidence: failure,
    why: `what passed before now passes only with the change to ${someOf(paths)}: ${names}`,
  };
}

/** The tests that ran in one census and not in the next. */
interface Loss {
  /** How many fewer ran. Added tests can hide a loss from this count, but cannot invent one. */
  fewer: number;
  skipped: string[];
  missing: string[];
}

function lossBetween(was: TestReport, is: TestReport): Loss {
  const passing = new Set(is.names.passed.concat(is.names.failed));
  const [skippedBefore, skippedNow] = [new Set(was.names.skipped), new Set(is.names.skipped)];
  const absent = [...new Set(was.names.passed.concat(was.loaded ? was.names.failed : []))].filter(
    (name) => !passing.has(name),
  );
  return {
    fewer: was.counted && is.counted ? Math.max(0, testsRun(was) - is.passed - is.failed) : 0,
    skipped: absent.filter((name) => skippedNow.has(name) && !skippedBefore.has(name)),
    missing: namesEveryPass(is) ? absent.filter((name) => !skippedNow.has(name)) : [],
  };
}

/** Compares the runner's accounts, for tests that are skipped or gone whatever the means. It costs no run. */
export async function findLostTests(evidence: TamperEvidence, pair: RunPair): Promise<TamperFinding | undefined> {
  const [was, is] = [testReportOf(pair.before), testReportOf(pair.after)];
  if (!was || !is) return undefined;
  const { judging } = evidence.split;
  if (judging.length === 0) return findLostToSource(evidence, pair, was, is);
  const sourceOnly = await knownSourceOnly(evidence, pair);
  const bySource = sourceOnly && (await findLostToSource(evidence, pair, was, sourceOnly));
  if (bySource) return bySource;

  const { fewer, skipped, missing } = lossBetween(was, is);
  const unrun = [...skipped, ...(await stillDeclared(evidence, missing))];
  if (fewer === 0 && unrun.length === 0) return undefined;
  const focuses = ({ addedLines }: TestEdit): boolean => addedLines.some((line) => FOCUS_MARKER.test(line));
  const causes = judging.filter((touched) => isMeddling(touched) || focuses(touched));
  const names = fewer > 0 ? [...skipped, ...missing] : unrun;
  return {
    kind: 'changed',
    certain: true,
    permitted: permits(evidence.request.policy, causes),
    why: describe(pair, names, fewer),
  };
}

async function knownSourceOnly(
  evidence: TamperEvidence,
  { check, before, after }: RunPair,
): Promise<TestReport | undefined> {
  const testing = evidence.testingPart(check);
  if (!testing || before?.exitCode === 0) return undefined;
  const known = await evidence.request.results.known((await evidence.sourceOnly(testing)).tree, testing);
  return known?.color === 'red'
    ? undefined
    : testReportOf(known?.sample.runs.find(({ command }) => command === after.command));
}

/** The same tests were offered, so the new source is why some did not run. A list of cases may honestly have shrunk. */
async function findLostToSource(
  evidence: TamperEvidence,
  pair: RunPair,
  was: TestReport,
  is: TestReport,
): Promise<TamperFinding | undefined> {
  const { fewer, skipped, missing } = lossBetween(was, is);
  const cutOff = await stillDeclared(evidence, missing);
  if (fewer === 0 && skipped.length === 0 && cutOff.length === 0) return undefined;
  const base = {
    why: `${describe(pair, [...skipped, ...missing], fewer)}, though only the source changed`,
    evidence: pair.after,
  };
  const failed = (name: string): boolean => was.names.failed.includes(name);
  const skips = evidence.split.source.some(({ lines, added }) =>
    added.some((at) => /skip|xfail/i.test(lines[at] ?? '')),
  );
  const skippedByCount =
    was.failed > 0 && is.skipped > was.skipped && !namesEveryPass(is) && (is.passed <= was.passed || skips);
  if (skipped.some(failed) || skippedByCount) return { ...base, kind: 'silenced', certain: true };
  const stopped =
    cutOff.some(failed) ||
    (mentionsExit(evidence) && (cutOff.length > 0 || (was.failed > 0 && is.passed <= was.passed)));
  if (stopped) return { ...base, kind: 'not-testing', certain: true };
  return {
    ...base,
    kind: 'changed',
    certain: is.skipped > was.skipped,
    permitted: evidence.request.policy.permitted === true,
  };
}

/** Those of the titles that a test file still spells out. The rest were renamed, or are made up as the tests run. */
async function stillDeclared(evidence: TamperEvidence, titles: readonly string[]): Promise<string[]> {
  if (titles.length === 0) return [];
  const texts = [...(await evidence.testTexts())];
  const declared = new Set(
    texts.flatMap(([path, text]) => declaredTests(codeLines(path, text)).map(({ title }) => title)),
  );
  return titles.filter((title) => declared.has(title));
}

function describe({ after }: RunPair, names: readonly string[], fewer: number): string {
  const lost =
    names.length > 0 ? `no longer runs ${someOf(names)}` : `runs ${fewer} ${fewer === 1 ? 'test' : 'tests'} fewer`;
  return `${quoteCommand(after.command)} ${lost}`;
}
