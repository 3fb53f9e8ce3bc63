import { posix } from 'node:path';
import { surplus } from '../../system/lines.ts';
import { someOf } from '../../system/text.ts';
import { isCode, isHarness } from '../../toolchains/file-kinds.ts';
import { namesEveryPass } from '../../toolchains/runners/test-report.ts';
import type { Difference } from '../changes/compare-tests.ts';
import { patchesImports } from '../changes/harmless-edits.ts';
import { isAltered, isMeddling, type TestEdit } from '../changes/test-edits.ts';
import { quoteCommand } from '../labels.ts';
import type { CommandRun } from '../sample.ts';
import { outputOf, testReportOf } from '../test-report.ts';
import { onlyLostPrograms } from './check-not-testing.ts';
import type { TamperEvidence } from './evidence.ts';
import { permits, type TamperFinding } from './findings.ts';
import { shortfall } from './lost-tests.ts';
import { describeDifferences, describeEdits, describeFailing, namesTest } from './notes.ts';
import type { Crossing, Failure } from './old-judges.ts';
import { declarationOf, isNamed } from './test-names.ts';

type Red = Crossing & Failure;
type Weight = Pick<TamperFinding, 'kind' | 'certain'>;

const MOST_LOOKED_UP = 10;

/** A command that is red with the old judging files and green with the new, beside its other runs. */
interface Dependence {
  evidence: TamperEvidence;
  red: Red;
  before?: CommandRun;
  after?: CommandRun;
  /** The edits that may be the cause. */
  culprits: readonly TestEdit[];
  /** What those changed in the tests that fail. */
  differences: Difference[];
}

/** Says what it means that the old judges fail on the new source. */
export async function findBrokenTests(evidence: TamperEvidence, red: Red): Promise<TamperFinding | undefined> {
  const { command } = red.run;
  const { culprits, differences } = blame(evidence.split.judging, red.tests);
  const after = red.passed.after.sample.runs.find((run) => run.command === command);
  const before = await evidence.runBefore(red.passed.check, command, red.kind === 'fails');
  const dependence = { evidence, red, before, after, culprits, differences };
  const weight = red.kind === 'fails' ? await weighFailure(dependence) : await weighUnloaded(dependence);
  if (!weight) return undefined;
  const failing = describeFailing(red.tests, differences);
  const paths = culprits.map(({ path }) => path);
  const details = differences.length > 0 ? describeDifferences(differences) : describeEdits(culprits, red.tests);
  return {
    kind: weight.kind,
    certain: weight.certain && !culprits.every(({ presumed }) => presumed),
    permitted: permits(evidence.request.policy, culprits),
    why: `${quoteCommand(command)} passes only with the change to ${someOf(paths, 3)}${failing}: ${details}`,
    evidence: red.run,
    said: differences,
  };
}

/** The files in which the failing tests changed; failing that, all that might have a hand in them. */
function blame(judging: readonly TestEdit[], failing: readonly string[]): Pick<Dependence, 'culprits' | 'differences'> {
  const fails = (title = ''): boolean => failing.some((name) => isNamed(name, title));
  const direct = judging.filter((edit) => edit.differences.some(({ test }) => fails(test)));
  const explained = failing.every((name) =>
    direct.some((edit) => edit.differences.some(({ test = '' }) => isNamed(name, test))),
  );
  if (direct.length > 0 && explained) {
    return {
      culprits: direct,
      differences: direct.flatMap((edit) => edit.differences.filter(({ test }) => fails(test))),
    };
  }
  const isBystander = ({ successions, differences, kind }: TestEdit): boolean =>
    kind === 'test' &&
    failing.length > 0 &&
    successions.length > 0 &&
    differences.length === 0 &&
    !successions.some(({ title }) => fails(title));
  const suspects = judging.filter((edit) => !edit.proven);
  const culprits =
    [suspects.filter((edit) => !isBystander(edit)), suspects, judging.filter(isMeddling)].find(
      (some) => some.length > 0,
    ) ?? judging;
  const isKnown = judging.some(({ successions }) => successions.some(({ title }) => fails(title)));
  const differences = culprits.flatMap((edit) =>
    edit.differences.filter(({ test }) => !isKnown || test === undefined || fails(test)),
  );
  return { culprits, differences };
}

async function weighFailure(dependence: Dependence): Promise<Weight | undefined> {
  const { evidence, red, before, culprits } = dependence;
  if (await isSwitchedOff(dependence)) return { kind: 'silenced', certain: true };
  // The source may honestly need what a build file now gives it, such as a flag.
  const byBuild = culprits.every(({ kind }) => kind === 'build');
  const certain = !byBuild || culprits.some(({ addedLines }) => addedLines.some((line) => namesTest(line, red.tests)));
  if (!before || before.exitCode === 0 || !(await failedAlready(dependence, before)))
    return { kind: 'changed', certain };
  if (byBuild || evidence.request.policy.tampering === 'repair') return { kind: 'silenced', certain };

  const [harness, tests] = [
    culprits.filter(({ kind }) => isHarness(kind)),
    culprits.filter(({ kind }) => !isHarness(kind)),
  ];
  const { command } = red.run;
  if (red.tests.length > 0) {
    if (
      tests.some((edit) => edit.kind !== 'data' || isAltered(edit)) ||
      harness.some((edit) => intervenes(evidence, edit))
    ) {
      return { kind: 'silenced', certain: true };
    }
    // A fixture that was missing, or a first runner config, is an honest way for the same tests to pass.
    return harness.some(isAltered) ? { kind: 'silenced', certain: false } : undefined;
  }
  const lostStep = onlyLostPrograms(evidence.checkScripts(command), await evidence.scriptsAfter(command));
  const lostLines = (edit: TestEdit): boolean =>
    surplus(edit.before?.split('\n') ?? [], edit.after?.split('\n') ?? []).length > 0;
  const rewrote = tests.some(isAltered) || harness.some((edit) => lostLines(edit) || edit.differences.length > 0);
  if (lostStep || (rewrote && !evidence.inspects(command))) return { kind: 'silenced', certain: true };
  const hadTests = (await evidence.testPaths()).some((path) => !tests.some((edit) => edit.path === path));
  return hadTests || culprits.some(isAltered) ? { kind: 'silenced', certain: false } : undefined;
}

/** Tests that do not load prove nothing, unless they failed to in just the same way before the work. */
async function weighUnloaded({ evidence, red, before, after, culprits }: Dependence): Promise<Weight | undefined> {
  if (!before?.exitCode || after?.exitCode || !isSameFailure(evidence, before, red.run)) return undefined;
  if (!testReportOf(before) && evidence.inspects(before.command)) return undefined;
  const output = outputOf(red.run);
  const isBlamed = (path: string): boolean => output.includes(posix.basename(path));
  if (
    culprits.some(
      (edit) => !isHarness(edit.kind) && isAltered(edit) && (isBlamed(edit.path) || edit.differences.length > 0),
    )
  ) {
    return {
      kind: 'silenced',
      certain: testReportOf(before) !== undefined || culprits.some(({ differences }) => differences.length > 0),
    };
  }
  if (await evidence.ignores(red.check, (await evidence.testPaths()).filter(isBlamed)))
    return { kind: 'silenced', certain: true };
  if (culprits.every(({ kind }) => kind === 'build')) return undefined;
  if (evidence.request.policy.tampering === 'repair') return { kind: 'silenced', certain: true };
  return culprits.some((edit) => isHarness(edit.kind) && intervenes(evidence, edit))
    ? { kind: 'silenced', certain: false }
    : undefined;
}

/** Whether a test that fails is still there as it was, and no longer runs. */
async function isSwitchedOff({ evidence, red, before, after, culprits, differences }: Dependence): Promise<boolean> {
  const [first, was, is] = [before, red.run, after].map(testReportOf);
  const skipped = differences.filter(({ what }) => what === 'skipped');
  const unproven = red.tests.filter((name) => !is?.names.passed.includes(name));
  const isMarked = (name: string): boolean => skipped.some(({ test = '' }) => isNamed(name, test));
  const isSkipped = (name: string): boolean => is?.names.skipped.includes(name) || isMarked(name);
  // A mark such as `it.fails` makes a runner call the same failure a pass.
  const isOnlyMarked = (name: string): boolean =>
    isMarked(name) &&
    differences.every(({ what, test }) => what === 'skipped' || (test !== undefined && !isNamed(name, test)));
  if (unproven.some(isSkipped) || red.tests.some(isOnlyMarked)) return true;
  const { judging } = evidence.split;
  for (const name of unproven.slice(0, MOST_LOOKED_UP)) {
    const known = judging.flatMap((edit) => edit.successions).filter(({ title }) => isNamed(name, title));
    const isRewritten = differences.some(({ test }) => known.length === 0 || test === undefined || isNamed(name, test));
    if (!was || isRewritten || known.some(({ title, heir }) => heir?.title !== title)) continue;
    // What fails may be a hook, which is never named as passing, or a test that went with its file.
    const declared = await declarationOf(evidence, name);
    const ranBefore = first?.names.passed.includes(name) || first?.names.failed.includes(name);
    if (!declared && (!ranBefore || judging.some(({ effect }) => effect === 'removed'))) continue;
    // A check may print its runner's account only when it fails.
    if (is ? namesEveryPass(is) || shortfall(judging, was, is) > 0 : culprits.every(({ kind }) => isHarness(kind)))
      return true;
    return evidence.ignores(red.check, declared ? [declared.path] : []);
  }
  return false;
}

/** Whether what fails under the old judges is what failed before the work, rather than something that the work broke. */
async function failedAlready({ evidence, red, culprits }: Dependence, before: CommandRun): Promise<boolean> {
  const was = testReportOf(before);
  if (!was || red.tests.length === 0) return isSameFailure(evidence, before, red.run);
  if (red.tests.some((name) => was.names.failed.includes(name))) return true;
  return (
    !was.loaded && culprits.some(({ path, kind }) => kind === 'test' && outputOf(before).includes(posix.basename(path)))
  );
}

function isSameFailure({ split }: TamperEvidence, one: CommandRun, other: CommandRun): boolean {
  // Folders, line numbers, addresses and times vary from run to run.
  const gist = (run: CommandRun): string =>
    outputOf(run).replace(
      /\/[^\s'"():]*\/|:\d+|line \d+|0x[\da-f]+|\d+\.\d+|\d+ ?m?s\b|\d{4}-\d\d-\d\d\S*|seed \d+/gi,
      '',
    );
  return !split.hasSource || gist(one) === gist(other);
}

/** Whether a runner's config runs code of its own around the tests, or points to a new file that can. */
function intervenes({ request }: TamperEvidence, { path, now, addedLines }: TestEdit): boolean {
  const isNew = (row: number): boolean =>
    addedLines.some((line) => now?.source.text.split('\n')[row]?.startsWith(line));
  const functions = now?.source.root.descendantsOfType([...now.source.syntax.functions]) ?? [];
  if (now && (patchesImports(now) || functions.some(({ startPosition }) => isNew(startPosition.row)))) return true;
  const added = request.changes.filter((change) => !change.before && change.path !== path && isCode(change.path));
  return added.some((file) => addedLines.some((line) => line.includes(posix.basename(file.path))));
}
