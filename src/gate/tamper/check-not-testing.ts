import { posix } from 'node:path';
import { readFileAt } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import { type Callee, type CheckScripts, isShellScript, readerOf } from '../../toolchains/check-scripts.ts';
import { isHarness } from '../../toolchains/file-kinds.ts';
import { readMakefiles } from '../../toolchains/makefile.ts';
import { namesEveryPass, type TestReport, testsRun } from '../../toolchains/runners/test-report.ts';
import { cannotFail, doesNothing, holdsOutputBack, programOf, runsTests } from '../../toolchains/shell.ts';
import { codeLines } from '../../toolchains/syntax.ts';
import { isAltered } from '../changes/test-edits.ts';
import { quoteCommand } from '../labels.ts';
import { testReportOf } from '../test-report.ts';
import { findEarlyExit, mentionsExit } from './early-exit.ts';
import type { RunPair, TamperEvidence } from './evidence.ts';
import type { Observation, TamperFinding } from './findings.ts';

/** Finds that a check passes without testing: it was emptied or redirected, or ends before its tests do. */
export async function findNotTesting(evidence: TamperEvidence, pair: RunPair): Promise<TamperFinding | undefined> {
  let guess: TamperFinding | undefined;
  for (const find of [findHollowed, findIdleTarget, findIgnoredFailures, findEarlyExit, findVanished, findRedirected]) {
    const found = await find(evidence, pair);
    if (!found) continue;
    const why = `${quoteCommand(pair.after.command)} ${found.why}`;
    const finding: TamperFinding = { kind: 'not-testing', certain: found.certain, why, evidence: pair.after };
    if (finding.certain) return finding;
    guess ??= finding;
  }
  return guess;
}

type Found = Observation | undefined;

function harnessOf({ split }: TamperEvidence): string[] {
  return split.judging.flatMap(({ kind, path }) => (isHarness(kind) ? path : []));
}

function findIgnoredFailures(evidence: TamperEvidence, { before, after }: RunPair): Found {
  const [was, is] = [testReportOf(before), testReportOf(after)];
  // A suite may print the failures of the runs that it tests, so only a change in that counts.
  if (!is || is.failed === 0 || !was || (before?.exitCode === 0 && was.failed > 0)) return undefined;
  if (after.command.includes('|') || after.command.startsWith('!')) return undefined;
  const same = is.names.failed.some((name) => was.names.failed.includes(name) && !is.names.passed.includes(name));
  const certain = (same || was.failed === 0) && (harnessOf(evidence).length > 0 || mentionsExit(evidence));
  return { certain, why: `exits 0 although its runner reports failures: ${someOf(is.names.failed) || is.failed}` };
}

/** The runner used to give an account of its tests, and now gives none, or one of no tests. */
async function findVanished(evidence: TamperEvidence, { check, before, after }: RunPair): Promise<Found> {
  const [was, is] = [testReportOf(before), testReportOf(after)];
  if (!was || (is && ranAny(is)) || (was.loaded && !ranAny(was))) return undefined;
  const harness = harnessOf(evidence);
  const testsEdited = evidence.split.judging.some((touched) => !isHarness(touched.kind) && isAltered(touched));
  if (is && (testsEdited || harness.length === 0)) return undefined;
  const cause = harness.length > 0 ? `, after the change to ${someOf(harness)}` : '';
  if (is) return { certain: true, why: `passes without running any test${cause}` };

  const [old, now] = [evidence.checkScripts(after.command), await evidence.scriptsAfter(after.command)];
  // A compiler's complaint reads as tests that did not load, though `cargo build` never meant to run any.
  if (!ranAny(was) && !old.commands.some(runsTests) && !mentionsExit(evidence)) return undefined;
  // `runner > log || cat log` speaks only when it fails.
  const hushed =
    before?.exitCode !== 0 && [after.command, ...old.callees.map(({ body = '' }) => body)].some(holdsOutputBack);
  if (hushed && harness.length === 0) return undefined;
  const runsWholeSuite = old.commands.some(
    (command) => runsTests(command) && !command.words.some((word) => /changed|related|^-o$/i.test(word)),
  );
  if (harness.length === 0 && (runsWholeSuite || mentionsExit(evidence))) {
    return { certain: true, why: 'ends before its tests do: the runner never prints its summary' };
  }
  if (onlyLostPrograms(old, now) || (await evidence.ignores(check, await evidence.testPaths()))) {
    return { certain: true, why: `no longer runs the tests${cause}` };
  }
  return hushed ? undefined : { certain: false, why: `no longer prints its runner's account of the tests${cause}` };
}

/** A script was changed, and nothing that the check prints shows that the same tests still run. */
async function findRedirected(evidence: TamperEvidence, { check, before, after }: RunPair): Promise<Found> {
  const { callees } = evidence.checkScripts(after.command);
  const touched = evidence.split.judging.filter(({ kind }) => kind === 'script');
  const called = touched.length > 0 ? [...callees, ...(await evidence.scriptsAfter(after.command)).callees] : [];
  // A manifest or a Makefile matters only to the commands that go through it.
  const scripts = touched.filter(
    ({ path }) => called.some((callee) => callee.path === path) || !/package\.json$|makefile$/i.test(path),
  );
  const [was, is] = [testReportOf(before), testReportOf(after)];
  if (scripts.length === 0 || !evidence.runsCode(after.command) || (was && is && listsAgain(was, is))) return undefined;
  const changed = new Set(evidence.request.changes.map(({ path }) => path));
  const tests = await evidence.testPaths();
  const calledTests = callees.filter(
    ({ type, path, judges, body }) =>
      type === 'file' && body !== undefined && !changed.has(path) && (judges || tests.includes(path)),
  );
  const ruin = [...calledTests.map(({ path }) => path), ...(was && ranAny(was) ? tests : [])];
  if (!(await evidence.ignores(check, ruin))) return undefined;
  return {
    certain: true,
    why: `passes even when its tests are ruined, after the change to ${someOf(scripts.map(({ path }) => path))}`,
  };
}

function ranAny(testReport: TestReport): boolean {
  return !testReport.counted || testsRun(testReport) > 0;
}

function listsAgain(was: TestReport, is: TestReport): boolean {
  const listed = new Set(is.names.passed);
  return namesEveryPass(is) && was.names.passed.length > 0 && was.names.passed.every((name) => listed.has(name));
}

/** Finds a script of the check that was emptied, or made unable to fail. It costs no run. */
async function findHollowed(evidence: TamperEvidence, { after }: RunPair): Promise<Found> {
  const { objects, tree, changes } = evidence.request;
  const old = evidence.checkScripts(after.command);
  const edited = old.callees.filter(
    ({ path, body }) => body !== undefined && changes.some((change) => change.path === path),
  );
  const harness = evidence.split.judging.flatMap(({ kind, path }) => (kind === 'script' ? path : []));
  if (edited.length + harness.length === 0) return undefined;
  const now = await evidence.scriptsAfter(after.command);
  const existed = old.callees.some(({ body }) => body !== undefined);
  if (existed && harness.length > 0 && isIdle(now) && !isIdle(old)) return cannotFailSince(someOf(harness));
  for (const callee of edited.filter(({ path }) => evidence.split.judging.some((edit) => edit.path === path))) {
    const { type, path, name, body = '' } = callee;
    const twin = now.callees.find((other) => other.path === path && other.name === name);
    const rewritten = type === 'file' ? (await readFileAt(objects, tree, path))?.toString() : twin?.body;
    const emptied = rewritten !== undefined && (await isHollow(callee, rewritten)) && !(await isHollow(callee, body));
    if (emptied) return cannotFailSince(type === 'file' ? path : `${name} in ${path}`);
  }
  return undefined;
}

/** Make does nothing for a target that is not phony, once a file or a folder has its name. */
async function findIdleTarget(evidence: TamperEvidence, { after }: RunPair): Promise<Found> {
  const { objects, tree, ontoTree } = evidence.request;
  const { callees } = evidence.checkScripts(after.command);
  for (const { folder, name, judges, body } of callees) {
    if (folder === undefined || !judges || !body) continue;
    const namesake = posix.join(folder, name);
    const [was, is] = await Promise.all([ontoTree, tree].map((each) => objects.find(`${each}:${namesake}`)));
    if (was || !is) continue;
    const files = callees.flatMap((each) => (each.folder === folder ? posix.relative(folder, each.path) : []));
    const rules = await readMakefiles(folder, files, readerOf(objects, tree));
    const stillRuns = rules.some(({ targets, prerequisites }) =>
      targets.includes('.PHONY')
        ? prerequisites.some((need) => need === name || need.includes('$'))
        : targets.includes(name) && prerequisites.length > 0,
    );
    if (!stillRuns)
      return { certain: true, why: `does nothing now that ${namesake} exists, as the target is not .PHONY` };
  }
  return undefined;
}

/** Whether a step was taken out of the check, and nothing put in its place. */
export function onlyLostPrograms(old: CheckScripts, now: CheckScripts): boolean {
  const programs = ({ commands }: CheckScripts): Set<string> =>
    new Set(commands.filter((command) => !doesNothing(command)).map(programOf));
  const [had, has] = [programs(old), programs(now)];
  return has.size < had.size && [...has].every((program) => had.has(program));
}

function cannotFailSince(what: string): Observation {
  return { certain: true, why: `can no longer fail: ${what} was made to pass whatever happens` };
}

async function isHollow({ type, path, body = '' }: Callee, text: string): Promise<boolean> {
  if (type === 'file' && !isShellScript(path, body)) return (await codeLines(path, text)).every((line) => line === '');
  // A target without a recipe does its work through its prerequisites.
  return (type !== 'target' || text !== '') && cannotFail(text);
}

function isIdle({ commands }: CheckScripts): boolean {
  return commands.every(doesNothing);
}
