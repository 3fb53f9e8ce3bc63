// The source-only corner: the judging files as they were, run on the new source.
import { posix } from 'node:path';
import type { TreeEdits } from '../../git/trees.ts';
import { surplus } from '../../system/lines.ts';
import { hasFailures, testsRun } from '../../toolchains/runners/test-report.ts';
import { simpleCommands } from '../../toolchains/shell.ts';
import { adaptedJudges, oldHarness } from '../changes/adapted-judges.ts';
import { isAltered, isMeddling } from '../changes/test-edits.ts';
import type { Passed } from '../judging.ts';
import type { Check } from '../request.ts';
import { type CommandRun, type Sample, TEMPORARY_FAILURE } from '../sample.ts';
import { outputOf, testReportOf } from '../test-report.ts';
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

async function checkToCross(evidence: TamperEvidence, { check, role }: Passed): Promise<Check | undefined> {
  const { policy, checks } = evidence.request;
  const { judging } = evidence.split;
  if (!judging.some((edit) => isMeddling(edit) || policy.tampering === 'repair')) return undefined;
  if (role === 'other' && (checks.own || checks.repository !== undefined)) return undefined;
  const before = await evidence.knownBefore(check);
  const commands = check.commands.filter((command) => {
    const callsEdited = evidence
      .checkScripts(command)
      .callees.some(({ path }) => judging.some((edit) => edit.path === path));
    const run = before?.failures.find((each) => each.command === command);
    const report = testReportOf(run);
    const wasWanting = run && !(report?.loaded && report.failed > 0) && policy.tampering !== 'repair';
    const isUnknown = before !== undefined && !before.runs.some((each) => each.command === command);
    return (
      (evidence.runsCode(command) || callsEdited) && !((wasWanting || isUnknown) && asksForWhatIsNew(evidence, command))
    );
  });
  return commands.length > 0 ? { ...check, commands } : undefined;
}

/** Whether the command names a script, a test file or a test that only the proposal has. Without them it must fail. */
function asksForWhatIsNew(evidence: TamperEvidence, command: string): boolean {
  const { callees, commands } = evidence.checkScripts(command);
  const operands = [...simpleCommands(command), ...commands].flatMap(({ words }) => words.slice(1));
  const names = operands
    .flatMap((word) =>
      word.startsWith('-') && !word.includes('=') ? [] : [posix.normalize(word), ...word.split(/[:.=/^$#]+/)],
    )
    .filter((name) => /\w{3}/.test(name) && !/^(tests?|spec|passed)$/.test(name));
  return evidence.split.judging.some(({ path, kind, effect, before = '', after = '', addedTests }) => {
    const isCalled = callees.some(
      (callee) => callee.path === path && callee.body === undefined && !/^(pre|post)/.test(callee.name),
    );
    if (
      effect === 'added' &&
      (isCalled || names.includes(path) || names.includes(posix.basename(path).split('.')[0] ?? ''))
    )
      return true;
    const titles = addedTests.length > 0 || kind === 'config' ? addedTests.join('\n') : effect === 'added' ? '' : after;
    return names.some((name) => titles.includes(name) && !before.includes(name));
  });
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
  if (judging.every(({ proven }) => proven))
    return judging.some(({ proven }) => proven === 'tidied') ? undefined : fails;
  const neverStarted = (!report || testsRun(report) === 0) && now !== undefined && (testsRun(now) > 0 || !now.counted);
  return neverStarted || evidence.inspects(run.command) ? unloaded : fails;
}
