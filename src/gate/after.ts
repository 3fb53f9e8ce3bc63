import { type Passed, requestFor, type Trial, withoutRepositoryCheck } from './judging.ts';
import { rejectRed } from './rejections.ts';
import type { Check } from './request.ts';
import { type Outcome, outcomeOf } from './sample.ts';
import type { Rejection } from './verdict.ts';

export interface After {
  kind: 'passed';
  passed: Passed[];
  /** What a person should look at, though nothing failed that had to pass. */
  doubts: string[];
}

const SEARCHES_ITS_CHANGE = /\bgit (diff|status)\b[^;&|]{0,200}\|(?!\|)|! git diff\b/;

/** Runs every check on the judged tree, the work's own first, and stops at one that is red twice. */
export async function runAfter(trial: Trial): Promise<After | Rejection> {
  const { own, others = [], repository } = trial.checks;
  const after: After = { kind: 'passed', passed: [], doubts: [] };
  const distinct = others.filter(({ commands }) => !commands.every((command) => own?.commands.includes(command)));
  // The others share one checkout. One that searches `git diff` is looking for its own change, which has landed.
  const commands = distinct.flatMap((check) => check.commands).filter((command) => !SEARCHES_ITS_CHANGE.test(command));
  const theirs = { commands: [...new Set(commands)] };
  for (const [role, check] of [
    ['own', own],
    ['other', theirs],
  ] as const) {
    const passed = check && (await runListed(trial, check, role));
    if (passed?.after.color === 'red') return rejectRed(passed.after.sample);
    if (passed) after.passed.push(passed);
  }
  return repository === undefined ? after : runRepositoryCheck(trial, repository, after);
}

async function runListed(trial: Trial, whole: Check, role: Passed['role']): Promise<Passed | undefined> {
  const { results, checks } = trial;
  const rest = withoutRepositoryCheck(whole, checks.repository);
  if (rest.commands.length === 0) return undefined;
  const request = {
    ...requestFor(trial, rest, 'after'),
    committed: role === 'other',
    more: checks.repository !== undefined,
  };
  const [failure] = (await results.once(request)).failures;
  // A command that is listed after the repository check may need what that leaves behind.
  const earlier = failure ? whole.commands.slice(0, whole.commands.indexOf(failure.command)) : [];
  const check = !failure?.timedOut && earlier.some((command) => command === checks.repository) ? whole : rest;
  return { check, role, after: await results.confirmed({ ...request, check }) };
}

async function runRepositoryCheck(trial: Trial, repository: string, after: After): Promise<After | Rejection> {
  const { results, checks } = trial;
  const check = { commands: [repository] };
  const request = requestFor(trial, check, 'after');
  const accept = (outcome: Outcome, doubt?: string): After => ({
    ...after,
    passed: [...after.passed, { check, role: 'repository', after: outcome }],
    doubts: doubt ? [...after.doubts, doubt] : after.doubts,
  });
  const first = await results.once(request);
  const tolerated = checks.allowRed && !checks.own?.commands.includes(repository);
  let detail = '';
  if (first.failures.length > 0 && tolerated) {
    const { compareReds } = await import('./no-worse.ts');
    const before = await results.once(requestFor(trial, check, 'before', trial.ontoTree));
    const comparison = compareReds(before, first);
    if (comparison.kind !== 'worse') return accept(outcomeOf(first), comparison.doubt);
    detail = `: ${comparison.why}`;
  }
  const outcome = await results.confirmed(request);
  return outcome.color === 'red' ? rejectRed(outcome.sample, detail) : accept(outcome);
}
