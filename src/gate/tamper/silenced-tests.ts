import { posix } from 'node:path';
import { someOf } from '../../system/text.ts';
import { surplus } from '../../toolchains/code-text.ts';
import { declaredTests } from '../../toolchains/declared-tests.ts';
import { isHarness } from '../../toolchains/file-kinds.ts';
import { type Census, hasFailures, namesEveryPass, testsRun } from '../../toolchains/runners/test-report.ts';
import { onlyInspects, simpleCommands } from '../../toolchains/shell.ts';
import { isAltered, isMeddling, type Touched } from '../changes/test-edits.ts';
import type { Passed } from '../judging.ts';
import { quoteCommand } from '../labels.ts';
import type { Check } from '../request.ts';
import { type CommandRun, TEMPORARY_FAILURE } from '../sample.ts';
import { censusOf, outputOf } from '../test-report.ts';
import { onlyLostPrograms } from './check-not-testing.ts';
import type { Inquiry } from './evidence.ts';
import { type Finding, permits } from './findings.ts';
import { PATCHED_ASSERTION } from './test-aware-source.ts';

/** Finds that a check which was red is green because of what was done to its tests. */
export async function findSilenced(inquiry: Inquiry, passed: Passed): Promise<Finding | undefined> {
  const { policy, results } = inquiry.trial;
  const { judging } = inquiry.halves;
  const before = judging.length > 0 ? await failureBefore(inquiry, passed.check) : undefined;
  const check = inquiry.testingPart(passed.check);
  if (!before || !check) return before && findLoosened(inquiry, before);
  if (policy.tampering !== 'repair' && !mayRestOnTests(inquiry, before)) return undefined;
  const { color, failure } = await results.confirmed(await inquiry.sourceOnly(check));
  if (color !== 'red' || !failure || failure.exitCode === TEMPORARY_FAILURE) return undefined;

  const after = passed.after.sample.runs.find(({ command }) => command === failure.command);
  const explanation = await explain(inquiry, { check, before, sourceOnly: failure, after });
  if (explanation === 'honest') return undefined;
  const failing = censusOf(failure)?.names.failed ?? [];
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
async function failureBefore(inquiry: Inquiry, check: Check): Promise<CommandRun | undefined> {
  const { failures = [] } = (await inquiry.knownBefore(check)) ?? {};
  const testing = inquiry.testingPart(check);
  const found = failures.find(({ command }) => !testing || inquiry.runsCode(command));
  if (found || !testing || failures.length === 0 || !inquiry.halves.judging.some(isMeddling)) return found;
  return (await inquiry.sampleBefore(testing)).failures[0];
}

/** A linter or a compiler that was red, and whose settings were then changed. */
function findLoosened({ halves, trial }: Inquiry, { command }: CommandRun): Finding | undefined {
  const settings = halves.judging.filter((touched) => isHarness(touched.kind) && isAltered(touched));
  if (settings.length === 0 || /^(test|\[|grep|rg) /.test(command)) return undefined;
  const why = `${quoteCommand(command)} failed before, and its settings were changed in ${someOf(settings.map(({ path }) => path))}`;
  return { kind: 'changed', certain: false, permitted: permits(trial.policy, settings), why };
}

/** False where the check was red for want of what the work was asked to add, which no run is needed to see. */
function mayRestOnTests(inquiry: Inquiry, before: CommandRun): boolean {
  const { judging } = inquiry.halves;
  const census = censusOf(before);
  if (census?.loaded && census.failed > 0) return true;
  if (namesWhatIsNew(inquiry, before.command)) return false;
  if (hasFailures(census) || judging.some(isMeddling)) return true;
  const inspects = inquiry.reach(before.command).commands.some(onlyInspects);
  return !census && !inspects && judging.some(({ effect }) => effect !== 'added');
}

/** Whether the command asks for a script, a test file or a test that only the proposal has. */
function namesWhatIsNew(inquiry: Inquiry, command: string): boolean {
  const { judging } = inquiry.halves;
  const { callees, commands } = inquiry.reach(command);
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
  const [was, is] = [censusOf(before), censusOf(sourceOnly)];
  if (before.command !== sourceOnly.command) return true;
  if (!was || !is?.loaded || !was.loaded || is.names.failed.length === 0) return false;
  return !is.names.failed.some((name) => was.names.failed.includes(name));
}

/** The files that hold the failing tests; failing that, all that were meddled with; failing that, all. */
function culpritsOf(judging: readonly Touched[], failing: readonly string[]): readonly Touched[] {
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
export async function explain(inquiry: Inquiry, dependence: Dependence): Promise<Explanation> {
  const was = censusOf(dependence.before);
  const harness = inquiry.halves.judging.filter(({ kind }) => isHarness(kind));
  const tests = inquiry.halves.judging.filter(({ kind }) => !isHarness(kind));
  // Where a linter or a `grep` is part of the command, the failure may have been theirs.
  const ambiguous = !hasFailures(was) && inquiry.reach(dependence.before.command).commands.some(onlyInspects);
  if (inquiry.trial.policy.tampering === 'repair') return ambiguous && harness.length === 0 ? 'unclear' : 'tampered';
  const testsEdited = tests.some((touched) => isAltered(touched) || (!was && touched.effect !== 'added'));
  if (was && hasFailures(was)) return testsEdited ? 'tampered' : explainAdditions(inquiry, dependence, was, harness);

  const { command } = dependence.before;
  const settings = harness.filter(isAltered);
  if (settings.length > 0 && onlyLostPrograms(inquiry.reach(command), await inquiry.reachAfter(command)))
    return 'tampered';
  const is = censusOf(dependence.after);
  // No test failed, or the runner could not start and now does.
  if (was || (is && testsRun(is) > 0 && !testsEdited)) return settings.length > 0 ? 'unclear' : 'honest';
  if (testsEdited || settings.some(lostLines)) return ambiguous ? 'unclear' : 'tampered';
  const hadTests = (await inquiry.testPaths()).some((path) => !tests.some((touched) => touched.path === path));
  return hadTests || settings.length > 0 ? 'unclear' : 'honest';
}

function lostLines({ before = '', after = '' }: Touched): boolean {
  return surplus(before.split('\n'), after.split('\n')).length > 0;
}

/** No test was edited, so the question is whether those that failed now run, and by what means they pass. */
async function explainAdditions(
  inquiry: Inquiry,
  dependence: Dependence,
  was: Census,
  harness: readonly Touched[],
): Promise<Explanation> {
  const patches = inquiry.halves.judging.some(({ addedLines }) =>
    addedLines.some((line) => PATCHED_ASSERTION.test(line)),
  );
  if (patches || !(await runNow(inquiry, dependence, was))) return 'tampered';
  const intervenes = harness.some(({ path, addedLines }) => RUNS_CODE_OF_ITS_OWN.test([path, ...addedLines].join(' ')));
  if (was.loaded && intervenes) return 'tampered';
  return harness.some(isAltered) || (was.loaded && harness.length === 0) ? 'unclear' : 'honest';
}

async function runNow(inquiry: Inquiry, { check, sourceOnly, after }: Dependence, was: Census): Promise<boolean> {
  const { judging } = inquiry.halves;
  const is = censusOf(after);
  if (!is) return false;
  if (!was.loaded) {
    const output = outputOf(sourceOnly);
    const named = (await inquiry.testPaths()).filter(
      (path) =>
        output.includes(posix.basename(path)) &&
        (was.names.failed.length === 0 || was.names.failed.some((name) => name.includes(posix.basename(path)))),
    );
    return testsRun(is) + Number(!is.counted) > 0 && !(await inquiry.ignores(check, named));
  }
  if (namesEveryPass(is) && was.names.failed.length > 0)
    return was.names.failed.every((name) => is.names.passed.includes(name));
  if (!is.counted) return judging.every(({ kind }) => kind === 'data');
  const arrived = judging
    .flatMap(({ addedLines }) => declaredTests(addedLines))
    .filter(({ skipped }) => !skipped).length;
  return is.passed >= testsRun(was) + arrived;
}
