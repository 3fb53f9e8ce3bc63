import { runAfter } from './after.ts';
import { isOwn, type Passed, requestFor, type Trial } from './judging.ts';
import { type Grounds, labelFor } from './labels.ts';
import { describeRun, quoteCommand, rejection, rejectRed } from './rejections.ts';
import { type Outcome, TEMPORARY_FAILURE } from './sample.ts';
import type { Verdict } from './verdict.ts';

/** The verdict on work that should leave its checks green. */
export async function judgeGreen(trial: Trial): Promise<Verdict> {
  const after = await runAfter(trial);
  if (after.kind === 'rejected') return after;
  const { passed } = after;
  const doubts = [...after.doubts, ...(trial.doubts ?? [])];
  const flaked = passed.find((one) => one.after.color === 'flaky')?.after.failure;
  const grounds = flaked ? { flaked } : await sampleBefore(trial, passed);
  const tolerated = passed.find((one) => one.after.color === 'red')?.after.failure;
  if (trial.changes.length === 0) return labelFor({ ...grounds, doubts, tolerated });

  const { examine } = await import('./tamper/find-tampering.ts');
  const examination = await examine(trial, passed);
  if (examination.kind === 'rejected') return examination;
  const unchecked = passed.every((one) => one.after.color === 'red');
  const known = { ...grounds, doubts: [...doubts, ...examination.doubts], unchecked, tolerated };
  if (known.flaked || known.turned || known.doubts.length > 0) return labelFor(known);
  for (const one of passed.filter((each) => isOwn(trial, each) && each.after.color === 'green')) {
    const outcome = await examination.testsOnly(one);
    const shown = outcome && groundsFrom(outcome, 'tests-only');
    if (shown) return labelFor({ ...known, ...shown });
  }
  return labelFor(known);
}

/** The verdict on work that should leave its checks red, such as the new tests of a TDD round. */
export async function judgeRed(trial: Trial): Promise<Verdict> {
  const { own, repository } = trial.checks;
  const check = own ?? { commands: repository === undefined ? [] : [repository] };
  const { color, failure, sample } = await trial.results.confirmed(requestFor(trial, check, 'after'));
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

/** Looks for a red that the work turned green. The repository check is run for it only where the work has no other. */
async function sampleBefore(trial: Trial, passed: readonly Passed[]): Promise<Partial<Grounds>> {
  const { results, entryTree } = trial;
  for (const one of passed) {
    const { check, role, after } = one;
    if (role === 'other' || after.color !== 'green') continue;
    if (!isOwn(trial, one) && (await results.known(entryTree, check))?.color !== 'red') continue;
    const grounds = groundsFrom(await results.confirmed(requestFor(trial, check, 'before')), 'before');
    if (grounds) return grounds;
  }
  return {};
}

function groundsFrom({ color, failure }: Outcome, corner: 'before' | 'tests-only'): Partial<Grounds> | undefined {
  if (!failure || failure.exitCode === TEMPORARY_FAILURE) return undefined;
  return color === 'flaky' ? { flaked: failure } : { turned: { run: failure, corner } };
}
