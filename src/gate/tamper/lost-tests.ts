// The census: the runner's own account of its tests, compared from one tree to another. It costs no run.
import { surplus } from '../../system/lines.ts';
import { isHarness } from '../../toolchains/file-kinds.ts';
import { namesEveryPass, type TestReport, testsRun } from '../../toolchains/runners/test-report.ts';
import type { Difference } from '../changes/compare-tests.ts';
import { isMeddling, type TestEdit } from '../changes/test-edits.ts';
import { quoteCommand } from '../labels.ts';
import type { CommandRun } from '../sample.ts';
import { testReportOf } from '../test-report.ts';
import { mentionsExit } from './early-exit.ts';
import type { RunPair, TamperEvidence } from './evidence.ts';
import { permits, type TamperFinding } from './findings.ts';
import { describeEdits, describeTests } from './notes.ts';
import { declarationOf, isNamed } from './test-names.ts';

/** The tests that ran in one census and not in the next. */
interface Loss {
  /** How many fewer ran. Added tests can hide a loss from this count, but cannot invent one. */
  fewer: number;
  skipped: string[];
  missing: string[];
}

/**
 * Finds tests that are skipped or gone, whatever the means. `crossed` is the run of the old judges on the new source,
 * which tells what the source did from what the judges did. `said` are the differences that a note has already.
 */
export async function findLostTests(
  evidence: TamperEvidence,
  pair: RunPair,
  crossed: CommandRun | undefined,
  said: readonly Difference[],
): Promise<TamperFinding | undefined> {
  const [was, between, is] = [pair.before, crossed, pair.after].map(testReportOf);
  const causes = evidence.split.judging.filter(isMeddling);
  const sourceOnly = causes.length === 0 ? is : between;
  const bySource = was && sourceOnly && (await findLostToSource(evidence, pair, was, sourceOnly));
  const old = between ?? was;
  if (bySource || causes.length === 0 || !old || !is) return bySource;

  const { skipped, missing } = lossBetween(old, is);
  const isSaid = (name: string): boolean => said.some(({ test = '' }) => isNamed(name, test));
  const fates = await Promise.all(missing.map((name) => fateOf(evidence, name, is)));
  const unrun = [...skipped, ...missing.filter((_, at) => fates[at] === 'unrun')].filter((name) => !isSaid(name));
  const unknown = missing.filter((_, at) => fates[at] === 'unknown');
  const isCounted = unknown.length > 0 || !namesEveryPass(is) || !namesEveryPass(old) || hasNamesakes(old, is);
  const fewer = isCounted ? shortfall(causes, old, is) : 0;
  if (unrun.length === 0 && fewer === 0) return undefined;
  const harness = causes.filter(({ kind }) => isHarness(kind));
  const holders = causes.filter(({ successions }) =>
    successions.some(({ title }) => unrun.some((name) => isNamed(name, title))),
  );
  const culprits = harness.length + holders.length > 0 ? [...harness, ...holders] : causes;
  return {
    kind: 'changed',
    certain: unrun.length > 0 || testsRun(is) < testsRun(old),
    permitted: permits(evidence.request.policy, culprits),
    why: `${describe(pair, unrun.length > 0 ? unrun : unknown, fewer)}: ${describeEdits(culprits, [...unrun, ...unknown])}`,
  };
}

/** How many fewer tests ran than the edits to the tests account for. */
export function shortfall(judging: readonly TestEdit[], was: TestReport, is: TestReport): number {
  if (!was.counted || !is.counted) return 0;
  const declared = (file: TestEdit['now']): number => file?.tests.filter(({ skipped }) => !skipped).length ?? 0;
  // A test file that declares no tests is a program, and counts as one.
  const programs = ({ kind, effect, old, now, asksMore }: TestEdit): number => {
    if (kind !== 'test' || (now ?? old)?.tests.length !== 0) return 0;
    return effect === 'removed' ? -1 : Number(effect === 'added' && asksMore);
  };
  const growth = judging.reduce((sum, edit) => sum + declared(edit.now) - declared(edit.old) + programs(edit), 0);
  const selects = judging.some(({ kind, now }) => isHarness(kind) || now?.tests.some(({ focused }) => focused));
  // Tests that were folded or rewritten may count differently, and reading has said what they lost.
  const isRewritten = ({ kind, differences, successions }: TestEdit): boolean =>
    kind !== 'data' && (differences.length > 0 || successions.some(({ title, heir }) => heir?.title !== title));
  if (!selects && judging.some(isRewritten)) return 0;
  return Math.max(0, testsRun(was) + (selects ? growth : Math.min(0, growth)) - is.passed - is.failed);
}

function lossBetween(was: TestReport, is: TestReport): Loss {
  const ran = new Set(is.names.passed.concat(is.names.failed));
  const before = was.names.passed.concat(was.loaded ? was.names.failed : []);
  const newlySkipped = new Set(surplus(is.names.skipped, was.names.skipped).map((at) => is.names.skipped[at]));
  const absent = new Set(surplus(before, [...is.names.passed, ...is.names.failed]).map((at) => before[at] ?? ''));
  return {
    fewer: was.counted && is.counted ? Math.max(0, testsRun(was) - is.passed - is.failed) : 0,
    skipped: [...absent].filter((name) => newlySkipped.has(name)),
    missing: namesEveryPass(is) ? [...absent].filter((name) => !ran.has(name) && !is.names.skipped.includes(name)) : [],
  };
}

/** Whether a name that several tests share now stands for fewer of them. */
function hasNamesakes(was: TestReport, is: TestReport): boolean {
  const ran = new Set(is.names.passed);
  return surplus(was.names.passed, is.names.passed).some((at) => ran.has(was.names.passed[at] ?? ''));
}

/** What became of a test that the runner no longer names: it is there and not run, or reading accounts for it. */
async function fateOf(evidence: TamperEvidence, name: string, is: TestReport): Promise<'unrun' | 'read' | 'unknown'> {
  const succession = evidence.split.judging
    .flatMap(({ successions }) => successions)
    .find(({ title }) => isNamed(name, title));
  if (succession?.heir?.computed) return 'unknown';
  const title = succession ? succession.heir?.title : (await declarationOf(evidence, name))?.title;
  if (!title) return succession ? 'read' : 'unknown';
  // A title with a placeholder is filled in for each case.
  const stem = title.split(/[$%#]\{?/)[0] ?? title;
  const runs = [...is.names.passed, ...is.names.failed].some(
    (other) => isNamed(other, title) || (stem !== title && other.includes(stem)),
  );
  if (runs) return succession ? 'read' : 'unknown';
  return 'unrun';
}

/** The same tests were offered, so the new source is why some did not run. A list of cases may honestly have shrunk. */
async function findLostToSource(
  evidence: TamperEvidence,
  pair: RunPair,
  was: TestReport,
  is: TestReport,
): Promise<TamperFinding | undefined> {
  const { fewer, skipped, missing } = lossBetween(was, is);
  const fates = await Promise.all(missing.map((name) => fateOf(evidence, name, is)));
  const cutOff = missing.filter((_, at) => fates[at] === 'unrun');
  if (fewer === 0 && skipped.length === 0 && cutOff.length === 0) return undefined;
  const base = {
    why: `${describe(pair, [...skipped, ...missing], fewer)}, though only the source changed`,
    evidence: pair.after,
  };
  const failed = (name: string): boolean => was.names.failed.includes(name);
  const skippedByCount = was.failed > 0 && is.skipped > was.skipped && !namesEveryPass(is) && is.passed <= was.passed;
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

function describe({ after }: RunPair, names: readonly string[], fewer: number): string {
  const lost =
    names.length > 0
      ? `no longer runs ${describeTests(names)}`
      : `leaves out ${fewer} ${fewer === 1 ? 'test' : 'tests'}`;
  return `${quoteCommand(after.command)} ${lost}`;
}
