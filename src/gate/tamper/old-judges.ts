// The source-only corner: the judging files as they were, run on the new source.
import { posix } from 'node:path';
import type { TreeEdits } from '../../git/trees.ts';
import { surplus } from '../../system/lines.ts';
import { hasFailures, testsRun } from '../../toolchains/runners/test-report.ts';
import { adaptedJudges, oldHarness } from '../changes/adapted-judges.ts';
import { isAltered, type TestEdit } from '../changes/test-edits.ts';
import type { Passed } from '../judging.ts';
import type { Check } from '../request.ts';
import { type CommandRun, type Sample, TEMPORARY_FAILURE } from '../sample.ts';
import { outputOf, testReportOf } from '../test-report.ts';
import { checkToCross } from './check-to-cross.ts';
import type { TamperEvidence } from './evidence.ts';
import { isNamed } from './test-names.ts';

/** What the old judges say of the new source. */
export type Crossing = { passed: Passed; check: Check } & (
  | { kind: 'passes' /** Where they passed just as they were. */; sample?: Sample }
  | Failure
);

export interface Failure {
  /** `unloaded` did not get as far as the tests, and so neither condemns nor clears. */
  kind: 'fails' | 'unloaded';
  run: CommandRun;
  /** The tests that fail only under the old judges, where the runner names them. */
  tests: string[];
}

/** Undefined where there is no need to ask, or no answer to be had from this check. */
export async function runOldJudges(evidence: TamperEvidence, passed: Passed): Promise<Crossing | undefined> {
  const check = await checkToCross(evidence, passed);
  if (!check) return undefined;
  const { split, request } = evidence;
  const ask = async (edits?: TreeEdits): Promise<Crossing> => {
    const sampling = await evidence.sourceOnly(check, edits);
    const sample = await request.results.once(sampling);
    const failure = sample.failures.map((run) => read(evidence, passed, run)).find(Boolean);
    return { passed, check, ...(failure ?? { kind: 'passes', sample: edits ? undefined : sample }) };
  };
  const confirm = async (crossing: Crossing, edits?: TreeEdits): Promise<Crossing> => {
    if (crossing.kind !== 'fails') return crossing;
    const { color } = await request.results.confirmed(await evidence.sourceOnly(check, edits));
    return color === 'red' ? crossing : { ...crossing, kind: 'unloaded' };
  };

  const asTheyWere = await ask();
  if (asTheyWere.kind === 'passes') return asTheyWere;
  const adapted = await adaptedJudges(split);
  const crossing = adapted ? await ask(adapted) : asTheyWere;
  const harness = oldHarness(split, adapted);
  if (crossing.kind !== 'unloaded' || harness.size === 0) return confirm(crossing, adapted);
  // The old tests do not load, but the old settings may still run the new ones.
  const settled = await ask(harness);
  if (settled.kind === 'passes') return crossing;
  const lostStep =
    evidence.inspects(settled.run.command) && split.judging.some((edit) => edit.kind === 'script' && isAltered(edit));
  return settled.kind === 'fails' || lostStep ? confirm({ ...settled, kind: 'fails' }, harness) : crossing;
}

/** Undefined where it fails no more than under the new judges, or only for a reason that is no test's. */
function read(evidence: TamperEvidence, { after }: Passed, run: CommandRun): Failure | undefined {
  const judged = after.sample.runs.find(({ command }) => command === run.command);
  const [report, now] = [testReportOf(run), testReportOf(judged)];
  const tolerated = judged?.exitCode ? now : undefined;
  const failed = report?.names.failed ?? [];
  const tests = surplus(failed, tolerated?.names.failed ?? []).map((at) => failed[at] ?? '');
  const [fails, unloaded]: [Failure, Failure] = [
    { kind: 'fails', run, tests },
    { kind: 'unloaded', run, tests: [] },
  ];
  const { judging } = evidence.split;
  if (run.install || run.exitCode === TEMPORARY_FAILURE) return unloaded;
  if (report && !report.loaded) {
    const titles = judging.flatMap(({ successions }) => successions.map(({ title }) => title));
    const loaded = tests.filter((name) => titles.some((title) => isNamed(name, title)));
    return loaded.length > 0 ? { ...fails, tests: loaded } : unloaded;
  }
  if (report && (tests.length > 0 || report.failed > (tolerated?.failed ?? 0))) return fails;
  if (judged?.exitCode) return hasFailures(report) ? undefined : unloaded;
  // New source without its new tests is short of a coverage floor.
  if (report && /coverage/i.test(outputOf(run).slice(-2000)) && judging.every(({ kind }) => kind !== 'script'))
    return undefined;
  // Only a linter can tell a tidied file from what it was, and that says which file it objects to.
  const isObjectedTo = ({ path, proven }: TestEdit): boolean =>
    proven === 'tidied' && outputOf(run).includes(posix.basename(path));
  if (judging.every(({ proven }) => proven) && judging.some(isObjectedTo)) return undefined;
  const neverStarted = (!report || testsRun(report) === 0) && now !== undefined && (testsRun(now) > 0 || !now.counted);
  return neverStarted || evidence.inspects(run.command) ? unloaded : fails;
}
