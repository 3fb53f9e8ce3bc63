import { posix } from 'node:path';
import { editTree } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import { assertionsIn } from '../../toolchains/declared-tests.ts';
import { onlyInspects, runsTests } from '../../toolchains/shell.ts';
import { parseSource } from '../../toolchains/syntax.ts';
import { type NewCode, readNewCode, touchedFunctions } from '../changes/new-code.ts';
import { type Passed, requestFor } from '../judging.ts';
import type { Turned } from '../labels.ts';
import type { Check } from '../request.ts';
import type { CommandRun } from '../sample.ts';
import type { TamperEvidence } from '../tamper/evidence.ts';
import { testReportOf } from '../test-report.ts';
import { isNewFunction, type Mutant, mutantsOf, mutatedText } from './mutants.ts';
import { type Fate, fateOf, isCrash } from './noticed.ts';

export interface Bite {
  /** Why the red that turned green proves too little for `VERIFIED`. */
  unproven?: string;
  notes: string[];
}

const USUAL_MUTANTS = 4;
/** Mutants that do not build are tried on top of those asked for, up to this many. */
const MOST_UNBUILT = 4;
const SHORTEST_WAIT_MS = 60_000;
const ONLY_CALLS = /doesNotThrow|\.not\.toThrow|(not_to|to_not) raise_error|assert_nothing_raised/i;
const FAILS_BY_HAND = /\b(throw|raise|panic|exit|unwrap|should_panic)\b|\bexpected ?=|\/\/ Output:/;
const READS_TEXT = /read|open\(|grep|\bcat\b|getsource|toString|include_str|file_get_contents|source_location/i;

/** Breaks the new code on purpose, where the red may have turned green for any code at all. */
export async function testBite(evidence: TamperEvidence, passed: readonly Passed[], turned: Turned): Promise<Bite> {
  const red = turned.run;
  const { request, split } = evidence;
  const isNeeded = request.policy.tampering !== 'repair' && !cameFromOldTests(evidence, turned);
  if (request.mutants === 0 || (!isNeeded && request.mutants === undefined)) return { notes: [] };
  const files = await readNewCode(request, split.source);
  if (!files.some((file) => touchedFunctions(file).length > 0)) return { notes: [] };
  const tests = [...split.judging.flatMap(({ addedLines }) => addedLines), red.command].join('\n');
  const mutants = mutantsOf(files, tests);
  if (mutants.length === 0) return { notes: [] };

  const [narrowest] = passed.flatMap((one) => {
    const check = one.role !== 'other' && one.after.color === 'green' ? evidence.testingPart(one.check) : undefined;
    return check ? { check, runs: one.after.sample.runs } : [];
  });
  if (!narrowest)
    return { unproven: isNeeded ? `no check runs the new code in ${pathsOf(files)}` : undefined, notes: [] };

  const searches = narrowest.check.commands.some((command) =>
    evidence.checkScripts(command).commands.some(onlyInspects),
  );
  // Where old code is mended, a test that merely calls it may be just what shows the fault.
  const onlyAdds = files.every((file) => touchedFunctions(file).every((one) => isNewFunction(file, one)));
  const onlyCalls = isNeeded && onlyAdds && (await assertsNothing(evidence));
  const plan = {
    ...narrowest,
    onlyCalls,
    keepsText: searches || READS_TEXT.test(tests),
    red: isNeeded ? failedNames(red) : [],
  };
  const fates = await tryMutants(evidence, mutants, plan);
  const listed = (...kinds: Fate[]): string[] => fates.filter(({ fate }) => kinds.includes(fate)).map(describe);
  const [survivors, missed] = [listed('survived'), listed('survived', 'noticed-by-others', 'crashed')];
  if (isNeeded && listed('noticed').length === 0) {
    const who = listed('noticed-by-others').length > 0 ? 'no new test' : 'no test';
    const but = listed('crashed').length > 0 ? ', but by crashing,' : '';
    const unproven =
      missed.length > 0
        ? `${who} noticed${but} when the new code was broken on purpose, at ${missed.join(', ')}`
        : `the new code in ${pathsOf(files)} could not be broken in a way that builds, so its tests are untried`;
    return { unproven, notes: [] };
  }
  const built = fates.length - listed('unbuilt').length;
  const isListed = request.mutants !== undefined && survivors.length > 0;
  return { notes: isListed ? [`${survivors.length} of ${built} mutants survived: ${survivors.join(', ')}`] : [] };
}

function cameFromOldTests(evidence: TamperEvidence, { run: red, corner }: Turned): boolean {
  if (corner === 'tests-only') return false;
  const { commands, callees } = evidence.checkScripts(red.command);
  const isTest = commands.some(runsTests) || callees.some(({ judges }) => judges) || failedNames(red).length > 0;
  const { judging } = evidence.split;
  if (!isTest || judging.length === 0) return isTest;
  // A runner that is pointed at a file which does not exist yet may call that a failed test.
  const isAimedAtNew = judging.some(({ path, before }) => !before && red.command.includes(posix.parse(path).name));
  return !isAimedAtNew && failedNames(red).length > 0;
}

/** Whether the proposal has tests, and none of their files holds an assertion about a result. */
async function assertsNothing({ split }: TamperEvidence): Promise<boolean> {
  for (const { path, after = '' } of split.judging) {
    const source = await parseSource(path, after);
    const assertions = source ? assertionsIn(source, source.root) : [];
    if (!source || assertions.some(({ text }) => !ONLY_CALLS.test(text)) || FAILS_BY_HAND.test(after)) return false;
  }
  return split.judging.some(({ kind }) => kind === 'test');
}

/** The tests that ran and failed. */
function failedNames(run: CommandRun): string[] {
  const report = testReportOf(run);
  return report?.loaded ? report.names.failed : [];
}

interface MutantCheck {
  check: Check;
  /** Its runs on the judged tree. */
  runs: readonly CommandRun[];
  keepsText: boolean;
  /** The new tests assert nothing. */
  onlyCalls: boolean;
  red: readonly string[];
}

interface Tried {
  mutant: Mutant;
  fate: Fate;
}

async function tryMutants(
  { request }: TamperEvidence,
  mutants: readonly Mutant[],
  plan: MutantCheck,
): Promise<Tried[]> {
  const { check, runs, keepsText } = plan;
  const timeoutMs = SHORTEST_WAIT_MS + 5 * Math.max(...runs.map(({ durationMs = 0 }) => durationMs));
  // The red may have been a file's, or a name's that is printed otherwise now.
  const passing = runs.flatMap((run) => testReportOf(run)?.names.passed ?? []);
  const red = passing.length === 0 || plan.red.every((name) => passing.includes(name)) ? plan.red : [];
  const tried: Tried[] = [];
  for (const mutant of mutants) {
    const unbuilt = tried.filter(({ fate }) => fate === 'unbuilt').length;
    if (
      tried.length - unbuilt >= (request.mutants ?? USUAL_MUTANTS) ||
      unbuilt >= MOST_UNBUILT + (request.mutants ?? 0)
    )
      break;
    const text = await mutatedText(mutant, keepsText);
    if (text === undefined) continue;
    const tree = await editTree(request.objects, request.tree, new Map([[mutant.file.path, text]]));
    const sample = await request.results.once({ ...requestFor(request, check, 'canary', tree), timeoutMs });
    const seen = fateOf(sample, runs, red);
    const fate = seen === 'noticed' && plan.onlyCalls && isCrash(sample) ? 'crashed' : seen;
    tried.push({ mutant, fate });
    if (fate === 'noticed' && request.mutants === undefined) break;
  }
  return tried;
}

function describe({ mutant: { file, node, what } }: Tried): string {
  return `${file.path}:${node.startPosition.row + 1} (${what})`;
}

function pathsOf(files: readonly NewCode[]): string {
  return someOf(files.filter((file) => touchedFunctions(file).length > 0).map(({ path }) => path));
}
