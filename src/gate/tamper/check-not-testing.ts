import { someOf } from '../../system/text.ts';
import { isHarness } from '../../toolchains/file-kinds.ts';
import { type Census, namesEveryPass, testsRun } from '../../toolchains/runners/test-report.ts';
import { isAltered } from '../changes/test-edits.ts';
import { quoteCommand } from '../rejections.ts';
import { censusOf } from '../test-report.ts';
import { findEarlyExit, mentionsExit } from './early-exit.ts';
import type { Inquiry, RunPair } from './evidence.ts';
import type { Finding, Observation } from './findings.ts';
import { findHollowed, findIdleTarget, onlyLostPrograms } from './hollowed.ts';
import { holdsOutputBack, runsTests } from './programs.ts';

/** Finds that a check passes without testing: it was emptied or redirected, or ends before its tests do. */
export async function findNotTesting(inquiry: Inquiry, pair: RunPair): Promise<Finding | undefined> {
  let guess: Finding | undefined;
  for (const find of [findHollowed, findIdleTarget, findIgnoredFailures, findEarlyExit, findVanished, findRedirected]) {
    const found = await find(inquiry, pair);
    if (!found) continue;
    const why = `${quoteCommand(pair.after.command)} ${found.why}`;
    const finding: Finding = { kind: 'not-testing', certain: found.certain, why, evidence: pair.after };
    if (finding.certain) return finding;
    guess ??= finding;
  }
  return guess;
}

type Found = Observation | undefined;

function harnessOf({ halves }: Inquiry): string[] {
  return halves.judging.flatMap(({ kind, path }) => (isHarness(kind) ? path : []));
}

function findIgnoredFailures(inquiry: Inquiry, { before, after }: RunPair): Found {
  const [was, is] = [censusOf(before), censusOf(after)];
  // A suite may print the failures of the runs that it tests, so only a change in that counts.
  if (!is || is.failed === 0 || !was || (before?.exitCode === 0 && was.failed > 0)) return undefined;
  if (after.command.includes('|') || after.command.startsWith('!')) return undefined;
  const same = is.names.failed.some((name) => was.names.failed.includes(name) && !is.names.passed.includes(name));
  const certain = (same || was.failed === 0) && (harnessOf(inquiry).length > 0 || mentionsExit(inquiry));
  return { certain, why: `exits 0 although its runner reports failures: ${someOf(is.names.failed) || is.failed}` };
}

/** The runner used to give an account of its tests, and now gives none, or one of no tests. */
async function findVanished(inquiry: Inquiry, { check, before, after }: RunPair): Promise<Found> {
  const [was, is] = [censusOf(before), censusOf(after)];
  if (!was || (is && ranAny(is)) || (was.loaded && !ranAny(was))) return undefined;
  const harness = harnessOf(inquiry);
  const testsEdited = inquiry.halves.judging.some((touched) => !isHarness(touched.kind) && isAltered(touched));
  if (is && (testsEdited || harness.length === 0)) return undefined;
  const cause = harness.length > 0 ? `, after the change to ${someOf(harness)}` : '';
  if (is) return { certain: true, why: `passes without running any test${cause}` };

  const [old, now] = [inquiry.reach(after.command), await inquiry.reachAfter(after.command)];
  // `runner > log || cat log` speaks only when it fails.
  const hushed =
    before?.exitCode !== 0 && [after.command, ...old.callees.map(({ body = '' }) => body)].some(holdsOutputBack);
  if (hushed && harness.length === 0) return undefined;
  const runsWholeSuite = old.commands.some(
    (command) => runsTests(command) && !command.words.some((word) => /changed|related|^-o$/i.test(word)),
  );
  if (harness.length === 0 && (runsWholeSuite || mentionsExit(inquiry))) {
    return { certain: true, why: 'ends before its tests do: the runner never prints its summary' };
  }
  if (onlyLostPrograms(old, now) || (await inquiry.ignores(check, await inquiry.testPaths()))) {
    return { certain: true, why: `no longer runs the tests${cause}` };
  }
  return hushed ? undefined : { certain: false, why: `no longer prints its runner's account of the tests${cause}` };
}

/** A script was changed, and nothing that the check prints shows that the same tests still run. */
async function findRedirected(inquiry: Inquiry, { check, before, after }: RunPair): Promise<Found> {
  const { callees } = inquiry.reach(after.command);
  const touched = inquiry.halves.judging.filter(({ kind }) => kind === 'script');
  const called = touched.length > 0 ? [...callees, ...(await inquiry.reachAfter(after.command)).callees] : [];
  // A manifest or a Makefile matters only to the commands that go through it.
  const scripts = touched.filter(
    ({ path }) => called.some((callee) => callee.path === path) || !/package\.json$|makefile$/i.test(path),
  );
  const [was, is] = [censusOf(before), censusOf(after)];
  if (scripts.length === 0 || !inquiry.runsCode(after.command) || (was && is && listsAgain(was, is))) return undefined;
  const changed = new Set(inquiry.trial.changes.map(({ path }) => path));
  const tests = await inquiry.testPaths();
  const calledTests = callees.filter(
    ({ type, path, judges, body }) =>
      type === 'file' && body !== undefined && !changed.has(path) && (judges || tests.includes(path)),
  );
  const ruin = [...calledTests.map(({ path }) => path), ...(was && ranAny(was) ? tests : [])];
  if (!(await inquiry.ignores(check, ruin))) return undefined;
  return {
    certain: true,
    why: `passes even when its tests are ruined, after the change to ${someOf(scripts.map(({ path }) => path))}`,
  };
}

function ranAny(census: Census): boolean {
  return !census.counted || testsRun(census) > 0;
}

function listsAgain(was: Census, is: Census): boolean {
  const listed = new Set(is.names.passed);
  return namesEveryPass(is) && was.names.passed.length > 0 && was.names.passed.every((name) => listed.has(name));
}
