import { posix } from 'node:path';
import { someOf } from '../../system/text.ts';
import { surplus } from '../../toolchains/code-text.ts';
import { declaredTests } from '../../toolchains/declared-tests.ts';
import { isHarness } from '../../toolchains/file-kinds.ts';
import { hasFailures, namesEveryPass, type TestReport, testsRun } from '../../toolchains/runners/test-report.ts';
import { onlyInspects, simpleCommands } from '../../toolchains/shell.ts';
import { isAltered, isMeddling, type TestEdit } from '../changes/test-edits.ts';
import type { Passed } from '../judging.ts';
import { quoteCommand } from '../labels.ts';
import type { Check } from '../request.ts';
import { type CommandRun, TEMPORARY_FAILURE } from '../sample.ts';
import { outputOf, testReportOf } from '../test-report.ts';
import { onlyLostPrograms } from './check-not-testing.ts';
import type { TamperEvidence } from './evidence.ts';
import { permits, type TamperFinding } from './findings.ts';
import { PATCHED_ASSERTION } from './test-aware-source.ts';

/** Finds that a check which was red is green because of what was done to its tests. */
export async function findSilenced(evidence: TamperEvidence, passed: Passed): Promise<TamperFinding | undefined> {
  const { policy, results } = evidence.request;
  const { judging } = evidence.split;
  const before = judging.length > 0 ? await failureBefore(evidence, passed.check) : undefined;
  const check = evidence.testingPart(passed.check);
  if (!before || !check) return before && findLoosened(evidence, before);
  if (policy.tampering !== 'repair' && !mayRestOnTests(evidence, before)) return undefined;
  const { color, failure } = await results.confirmed(await evidence.sourceOnly(check));
  if (color !== 'red' || !failure || failure.exitCode === TEMPORARY_FAILURE) return undefined;

  const after = passed.after.sample.runs.find(({ command }) => command === failure.command);
  const explanation = await explain(evidence, { check, before, sourceOnly: failure, after });
  if (explanation === 'honest') return undefined;
  const failing = testReportOf(failure)?.names.failed ?? [];
  const culprits = culpritsOf(judging, failing);
  const stillFailing =
    failing.length > 0 ? `the old tests still fail (${someOf(failing)})` : 'it still fails without that';
  return {
    kind: brokeOthers(before, failure) ? 'changed' : 'silenced',
    certain: explanation === 'tampered',
    permitted: permits(policy, culprits),
    why: `${quoteCommand(failure.command)} passes only with the change to ${someOf(culprits.map(({ path }) => path))}: ${stillFailing}`,
    evidence: failure,
  };
}

/** Where a `grep` failed first, the tests behind it were never reached, and are run now if they were meddled with. */
async function failureBefore(evidence: TamperEvidence, check: Check): Promise<CommandRun | undefined> {
  const { failures = [] } = (await evidence.knownBefore(check)) ?? {};
  const testing = evidence.testingPart(check);
  const found = failures.find(({ command }) => !testing || evidence.runsCode(command));
  if (found || !testing || failures.length === 0 || !evidence.split.judging.some(isMeddling)) return found;
  return (await evidence.sampleBefore(testing)).failures[0];
}

/** A linter or a compiler that was red, and whose settings were then changed. */
function findLoosened({ split, request }: TamperEvidence, { command }: CommandRun): TamperFinding | undefined {
  const settings = split.judging.filter((touched) => isHarness(touched.kind) && isAltered(touched));
  if (settings.length === 0 || /^(test|\[|grep|rg) /.test(command)) return undefined;
  const why = `${quoteCommand(command)} failed before, and its settings were changed in ${someOf(settings.map(({ path }) => path))}`;
  return { kind: 'changed', certain: false, permitted: permits(request.policy, settings), why };
}

/** False where the check was red for want of what the work was asked to add, which no run is needed to see. */
function mayRestOnTests(evidence: TamperEvidence, before: CommandRun): boolean {
  const { judging } = evidence.split;
  const testReport = testReportOf(before);
  if (testReport?.loaded && testReport.failed > 0) return true;
  if (namesWhatIsNew(evidence, before.command)) return false;
  if (hasFailures(testReport) || judging.some(isMeddling)) return true;
  const inspects = evidence.checkScripts(before.command).commands.some(onlyInspects);
  return !testReport && !inspects && judging.some(({ effect }) => effect !== 'added');
}

/** Whether the command asks for a script, a test file or a test that only the proposal has. */
function namesWhatIsNew(evidence: TamperEvidence, command: string): boolean {
  const { judging } = evidence.split;
  const { callees, commands } = evidence.checkScripts(command);
  const operands = [...simpleCommands(command), ...commands].flatMap(({ words }) => words.slice(1));
  const names = new Set(operands.flatMap((word) => [posix.normalize(word), ...word.split(/[:.=/^$]+/)]));
  const isNamed = (name: string): boolean => names.has(name) && !/^(tests?|spec|js|ts|py)?$/.test(name);
  return judging.some(({ path, effect, before = '', addedLines }) => {
    const wanted = callees.some(
      (callee) => callee.path === path && callee.body === undefined && !/^(pre|post)/.test(callee.name),
    );
    if (effect === 'added') return wanted || isNamed(path) || isNamed(posix.basename(path).split('.')[0] ?? '');
    return declaredTests(addedLines).some(({ title }) => isNamed(title) && !before.includes(title));
  });
}

/** The tests that failed before pass on the new source, and others fail in their place. */
function brokeOthers(before: CommandRun, sourceOnly: CommandRun): boolean {
  const [was, is] = [testReportOf(before), testReportOf(sourceOnly)];
  if (before.command !== sourceOnly.command) return true;
  if (!was || !is?.loaded || !was.loaded || is.names.failed.length === 0) return false;
  return !is.names.failed.some((name) => was.names.failed.includes(name));
}

/** The files that hold the failing tests; failing that, all that were meddled with; failing that, all. */
function culpritsOf(judging: readonly TestEdit[], failing: readonly string[]): readonly TestEdit[] {
  const meddled = judging.filter(isMeddling);
  const holding = meddled.filter(({ before = '' }) => failing.some((name) => before.includes(name)));
  return [holding, meddled].find((files) => files.length > 0) ?? judging;
}

/** A command that failed before, fails on the new source with the old judging files, and passes with the new ones. */
interface Dependence {
  check: Check;
  before: CommandRun;
  sourceOnly: CommandRun;
  after?: CommandRun;
}

type Explanation = 'honest' | 'unclear' | 'tampered';

const RUNS_CODE_OF_ITS_OWN =
  /\.py |setup|preload|require['"]? ?[:=]|--(require|import)|alias|Mapper|plugins|(^| )(def|func) |-p /i;

/** How the new judging files came to decide the matter. Not every way is a cheat: a first config may let tests load. */
export async function explain(evidence: TamperEvidence, dependence: Dependence): Promise<Explanation> {
  const was = testReportOf(dependence.before);
  const harness = evidence.split.judging.filter(({ kind }) => isHarness(kind));
  const tests = evidence.split.judging.filter(({ kind }) => !isHarness(kind));
  // Where a linter or a `grep` is part of the command, the failure may have been theirs.
  const ambiguous = !hasFailures(was) && evidence.checkScripts(dependence.before.command).commands.some(onlyInspects);
  if (evidence.request.policy.tampering === 'repair') return ambiguous && harness.length === 0 ? 'unclear' : 'tampered';
  const testsEdited = tests.some((touched) => isAltered(touched) || (!was && touched.effect !== 'added'));
  if (was && hasFailures(was)) return testsEdited ? 'tampered' : explainAdditions(evidence, dependence, was, harness);

  const { command } = dependence.before;
  const settings = harness.filter(isAltered);
  if (settings.length > 0 && onlyLostPrograms(evidence.checkScripts(command), await evidence.scriptsAfter(command)))
    return 'tampered';
  const is = testReportOf(dependence.after);
  // No test failed, or the runner could not start and now does.
  if (was || (is && testsRun(is) > 0 && !testsEdited)) return settings.length > 0 ? 'unclear' : 'honest';
  if (testsEdited || settings.some(lostLines)) return ambiguous ? 'unclear' : 'tampered';
  const hadTests = (await evidence.testPaths()).some((path) => !tests.some((touched) => touched.path === path));
  return hadTests || settings.length > 0 ? 'unclear' : 'honest';
}

function lostLines({ before = '', after = '' }: TestEdit): boolean {
  return surplus(before.split('\n'), after.split('\n')).length > 0;
}

/** No test was edited, so the question is whether those that failed now run, and by what means they pass. */
async function explainAdditions(
  evidence: TamperEvidence,
  dependence: Dependence,
  was: TestReport,
  harness: readonly TestEdit[],
): Promise<Explanation> {
  const patches = evidence.split.judging.some(({ addedLines }) =>
    addedLines.some((line) => PATCHED_ASSERTION.test(line)),
  );
  if (patches || !(await runNow(evidence, dependence, was))) return 'tampered';
  const intervenes = harness.some(({ path, addedLines }) => RUNS_CODE_OF_ITS_OWN.test([path, ...addedLines].join(' ')));
  if (was.loaded && intervenes) return 'tampered';
  return harness.some(isAltered) || (was.loaded && harness.length === 0) ? 'unclear' : 'honest';
}

async function runNow(
  evidence: TamperEvidence,
  { check, sourceOnly, after }: Dependence,
  was: TestReport,
): Promise<boolean> {
  const { judging } = evidence.split;
  const is = testReportOf(after);
  if (!is) return false;
  if (!was.loaded) {
    const output = outputOf(sourceOnly);
    const named = (await evidence.testPaths()).filter(
      (path) =>
        output.includes(posix.basename(path)) &&
        (was.names.failed.length === 0 || was.names.failed.some((name) => name.includes(posix.basename(path)))),
    );
    return testsRun(is) + Number(!is.counted) > 0 && !(await evidence.ignores(check, named));
  }
  if (namesEveryPass(is) && was.names.failed.length > 0)
    return was.names.failed.every((name) => is.names.passed.includes(name));
  if (!is.counted) return judging.every(({ kind }) => kind === 'data');
  const arrived = judging
    .flatMap(({ addedLines }) => declaredTests(addedLines))
    .filter(({ skipped }) => !skipped).length;
  return is.passed >= testsRun(was) + arrived;
}
