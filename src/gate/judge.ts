import type { PackageCheck } from '../toolchains/infer-check.ts';
import { isOwn, isRedAllowed, type Judging, type Passed, requestFor, withoutRepositoryCheck } from './judging.ts';
import { describeRun, type Grounds, labelFor, quoteCommand, rejection, rejectRed } from './labels.ts';
import { isExcused } from './package-checks.ts';
import type { Check } from './request.ts';
import { outcomeOf, type SampleOutcome, TEMPORARY_FAILURE } from './sample.ts';
import type { Examination } from './tamper/find-tampering.ts';
import type { Rejection, Verdict } from './verdict.ts';

/** The verdict on work that should leave its checks green. */
export async function judgeGreen(request: Judging): Promise<Verdict> {
  const after = await runAfter(request);
  if (after.kind === 'rejected') return after;
  const { passed } = after;
  const doubts = [...after.doubts, ...(request.doubts ?? [])];
  const flaked = passed.find((one) => one.after.color === 'flaky')?.after.failure;
  const grounds = flaked ? { flaked } : await sampleBefore(request, passed);
  const tolerated = passed.find((one) => one.after.color === 'red')?.after.failure;
  if (request.changes.length === 0) return labelFor({ ...grounds, doubts, tolerated });

  const { findTampering } = await import('./tamper/find-tampering.ts');
  const examination = await findTampering(request, passed);
  if (examination.kind === 'rejected') return examination;
  const unchecked = passed.every((one) => one.after.color === 'red');
  const { notes } = examination;
  const { findUntestedPackages } = await import('./untested-packages.ts');
  doubts.push(...(await findUntestedPackages(request, passed)));
  const known = { ...grounds, doubts: [...doubts, ...examination.doubts], notes, unchecked, tolerated };
  if (known.flaked || known.doubts.length > 0) return labelFor(known);
  const shown = known.turned ? known : { ...known, ...(await sampleTestsOnly(request, passed, examination)) };
  if (!shown.turned) return labelFor(shown);
  const bite = await examination.bite(shown.turned);
  return labelFor({ ...shown, ...bite, notes: [...notes, ...bite.notes] });
}

/** Looks for a red of the new tests on the old source. */
async function sampleTestsOnly(
  request: Judging,
  passed: readonly Passed[],
  examination: Examination,
): Promise<Partial<Grounds>> {
  for (const one of passed.filter((each) => isOwn(request, each) && each.after.color === 'green')) {
    const outcome = await examination.testsOnly(one);
    const grounds = outcome && groundsFrom(outcome, 'tests-only');
    if (grounds) return grounds;
  }
  return {};
}

/** The verdict on work that should leave its checks red, such as the new tests of a TDD round. */
export async function judgeRed(request: Judging): Promise<Verdict> {
  const check = request.checks.own ?? (await findRedPart(request));
  const { color, failure, sample } = await request.results.confirmed(requestFor(request, check, 'after'));
  const line = quoteCommand(check.commands.join(' && '));
  if (!failure) return rejection('not-red', `${line} passes, but should fail`, sample.runs.slice(-1));
  if (color === 'flaky') return rejection('not-red', `${describeRun(failure)} once, and then passed`, [failure]);
  if (failure.timedOut || failure.install || failure.exitCode === TEMPORARY_FAILURE) return rejectRed(sample);
  return {
    kind: 'accepted',
    label: 'UNVERIFIED',
    why: `${describeRun(failure)}, as it should until the code is written`,
  };
}

/** The first part of the repository check that fails, or else the last. */
async function findRedPart(request: Judging): Promise<Check> {
  let check: Check = { commands: [] };
  for (const part of request.repositoryChecks) {
    if (await isExcused(request, part)) continue;
    check = { commands: [part.run] };
    if ((await request.results.once(requestFor(request, check, 'after'))).failures.length > 0) break;
  }
  return check;
}

/** Looks for a red that the work turned green. The repository check is run for it only where the work has no other. */
async function sampleBefore(request: Judging, passed: readonly Passed[]): Promise<Partial<Grounds>> {
  const { results, entryTree } = request;
  for (const one of passed) {
    const { check, role, after } = one;
    if (role === 'other' || after.color !== 'green') continue;
    if (!isOwn(request, one) && (await results.known(entryTree, check))?.color !== 'red') continue;
    const grounds = groundsFrom(await results.confirmed(requestFor(request, check, 'before')), 'before');
    if (grounds) return grounds;
  }
  return {};
}

function groundsFrom({ color, failure }: SampleOutcome, corner: 'before' | 'tests-only'): Partial<Grounds> | undefined {
  if (!failure || failure.exitCode === TEMPORARY_FAILURE) return undefined;
  return color === 'flaky' ? { flaked: failure } : { turned: { run: failure, corner } };
}

interface After {
  kind: 'passed';
  passed: Passed[];
  /** What a person should look at, though nothing failed that had to pass. */
  doubts: string[];
}

const isProse = (path: string): boolean => /\.(md|markdown|rst|adoc)$/i.test(path);

const SEARCHES_ITS_CHANGE = /\bgit (diff|status)\b[^;&|]{0,200}\|(?!\|)|! git diff\b/;

/** Runs every check on the judged tree, the work's own first, and stops at one that is red twice. */
async function runAfter(request: Judging): Promise<After | Rejection> {
  let after = await runAllButRepositoryCheck(request);
  for (const part of request.repositoryChecks) {
    if (after.kind === 'passed') after = await runRepositoryCheck(request, part, after);
  }
  return after;
}

export async function runAllButRepositoryCheck(request: Judging): Promise<After | Rejection> {
  const { own, others = [] } = request.checks;
  const after: After = { kind: 'passed', passed: [], doubts: [] };
  const distinct = others.filter(({ commands }) => !commands.every((command) => own?.commands.includes(command)));
  // The others share one checkout. One that searches `git diff` is looking for its own change, which has landed.
  const commands = distinct.flatMap((check) => check.commands).filter((command) => !SEARCHES_ITS_CHANGE.test(command));
  const theirs = { commands: [...new Set(commands)] };
  for (const [role, check] of [
    ['own', own],
    ['other', theirs],
  ] as const) {
    const passed = check && (await runListed(request, check, role));
    if (passed?.after.color === 'red') return rejectRed(passed.after.sample);
    if (passed) after.passed.push(passed);
  }
  return after;
}

async function runListed(request: Judging, whole: Check, role: Passed['role']): Promise<Passed | undefined> {
  const { results, checks } = request;
  const rest = withoutRepositoryCheck(whole, checks.repository);
  if (rest.commands.length === 0) return undefined;
  const sample = {
    ...requestFor(request, rest, 'after'),
    committed: role === 'other',
    more: request.repositoryChecks.length > 0,
  };
  const [failure] = (await results.once(sample)).failures;
  // A command that is listed after the repository check may need what that leaves behind.
  const earlier = failure ? whole.commands.slice(0, whole.commands.indexOf(failure.command)) : [];
  const check = !failure?.timedOut && earlier.some((command) => command === checks.repository) ? whole : rest;
  return { check, role, after: await results.confirmed({ ...sample, check }) };
}

async function runRepositoryCheck(request: Judging, part: PackageCheck, after: After): Promise<After | Rejection> {
  const { results, checks } = request;
  const check = { commands: [part.run] };
  const sample = { ...requestFor(request, check, 'after'), more: part !== request.repositoryChecks.at(-1) };
  const accept = (outcome: SampleOutcome, doubt?: string): After => ({
    ...after,
    passed: [...after.passed, { check, role: 'repository', after: outcome }],
    doubts: doubt ? [...after.doubts, doubt] : after.doubts,
  });
  const first = await results.once(sample);
  if (first.failures.length > 0 && (await isExcused(request, part))) return after;
  let detail = '';
  if (first.failures.length > 0 && isRedAllowed(checks)) {
    const { compareReds } = await import('./no-worse.ts');
    const before = await results.once(requestFor(request, check, 'before', request.ontoTree));
    const comparison = compareReds(
      before,
      first,
      request.changes.some(({ path }) => !isProse(path)),
    );
    if (comparison.kind !== 'worse') return accept(outcomeOf(first), comparison.doubt);
    detail = `: ${comparison.why}`;
  }
  const outcome = await results.confirmed(sample);
  return outcome.color === 'red' ? rejectRed(outcome.sample, detail) : accept(outcome);
}
