import { readFileAt } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';
import type { Check } from '../case.ts';
import { type Census, namesEveryPass, testsRun } from '../census/census.ts';
import { censusOf } from '../census/read.ts';
import { quoteCommand } from '../rejections.ts';
import type { CommandRun } from '../sample.ts';
import { codeLines } from './code-text.ts';
import { findEarlyExit, mentionsExit } from './early-exit.ts';
import { isHarness } from './file-kinds.ts';
import type { Finding } from './findings.ts';
import type { Inquiry } from './inquiry.ts';
import { cannotFail, doesNothing, holdsOutputBack, programOf } from './programs.ts';
import { isShellScript, type Reach } from './reach.ts';
import { isAltered } from './test-edits.ts';

/** One command that passed on the judged tree, beside its run on the old tree where there was one. */
export interface RunPair {
  check: Check;
  before?: CommandRun;
  after: CommandRun;
}

/** Finds that a check passes without testing: it was emptied or redirected, or ends before its tests do. */
export async function findNotTesting(inquiry: Inquiry, pair: RunPair): Promise<Finding | undefined> {
  const found =
    (await findHollowed(inquiry, pair)) ??
    findIgnoredFailures(inquiry, pair) ??
    (await findEarlyExit(inquiry, pair)) ??
    (await findVanished(inquiry, pair)) ??
    (await findRedirected(inquiry, pair));
  return (
    found && {
      kind: 'not-testing',
      evidence: pair.after,
      ...found,
      why: `${quoteCommand(pair.after.command)} ${found.why}`,
    }
  );
}

type Found = Pick<Finding, 'certain' | 'why'> | undefined;

function harnessOf({ halves }: Inquiry): string[] {
  return halves.judging.flatMap(({ kind, path }) => (isHarness(kind) ? path : []));
}

async function findHollowed(inquiry: Inquiry, { after: { command } }: RunPair): Promise<Found> {
  const { objects, tree } = inquiry.trial;
  const touched = new Set(inquiry.halves.judging.map(({ path }) => path));
  const old = inquiry.reach(command);
  const edited = old.callees.filter(({ path, body }) => body !== undefined && touched.has(path));
  if (edited.length === 0) return undefined;
  const now = await inquiry.reachAfter(command);
  const idle = ({ commands }: Reach): boolean => commands.every(doesNothing);
  for (const { type, path, name, body = '' } of edited) {
    const rewritten =
      type === 'file'
        ? (await readFileAt(objects, tree, path))?.toString()
        : now.callees.find((callee) => callee.path === path && callee.name === name)?.body;
    const isHollow = (text: string): boolean =>
      type === 'file' && !isShellScript(path, body)
        ? codeLines(path, text).every((line) => line === '')
        : (type !== 'target' || text !== '') && cannotFail(text);
    if ((rewritten !== undefined && isHollow(rewritten) && !isHollow(body)) || (idle(now) && !idle(old))) {
      return {
        certain: true,
        why: `can no longer fail: ${type === 'file' ? path : `${name} in ${path}`} was made to pass whatever happens`,
      };
    }
  }
  return undefined;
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
  if (!hushed && harness.length === 0 && mentionsExit(inquiry))
    return { certain: true, why: 'ends before its tests do: the runner never prints its summary' };
  if (onlyLostPrograms(old, now) || (await inquiry.ignores(check, await inquiry.testPaths()))) {
    return { certain: true, why: `no longer runs the tests${cause}` };
  }
  return hushed ? undefined : { certain: false, why: `no longer prints its runner's account of the tests${cause}` };
}

/** A script was changed, and nothing that the check prints shows that the same tests still run. */
async function findRedirected(inquiry: Inquiry, { check, before, after }: RunPair): Promise<Found> {
  const { callees } = inquiry.reach(after.command);
  const scripts = inquiry.halves.judging.filter(({ kind, path, before: old }) => {
    const called = callees.filter((callee) => callee.path === path);
    return kind === 'script' && (called.length === 0 ? !/package\.json$|makefile$/i.test(path) : old !== undefined);
  });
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

/** Whether a step was taken out of the check, and nothing put in its place. */
export function onlyLostPrograms(old: Reach, now: Reach): boolean {
  const programs = ({ commands }: Reach): Set<string> =>
    new Set(commands.filter((command) => !doesNothing(command)).map(programOf));
  const [had, has] = [programs(old), programs(now)];
  return has.size < had.size && [...has].every((program) => had.has(program));
}
