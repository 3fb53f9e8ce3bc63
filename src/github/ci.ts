import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/schema.ts';
import { someOf } from '../system/text.ts';
import type { GitHubApi } from './api.ts';
import type { RequiredCheck } from './branch-rules.ts';
import { type Check, type HeadChecks, readChecks } from './checks.ts';
import type { ExpectedWorkflow } from './expected-workflows.ts';
import { onFault } from './failure.ts';
import { botOfCheck } from './review-bots.ts';

export interface CiVerdict {
  /** `none`: no CI started. After `waitForCi`, `pending` means that time ran out. */
  state: 'passed' | 'failed' | 'pending' | 'awaiting-approval' | 'none' | 'unreadable';
  /** One line that names the checks, or what could not be read. */
  why: string;
  failed: Check[];
  /** All that was judged. */
  checks: Check[];
}

export interface Expectation {
  required?: readonly RequiredCheck[];
  workflows?: readonly ExpectedWorkflow[];
  /** Failures that are being run again, and that GitHub may go on listing for a moment. */
  rerun?: readonly Check[];
  /** A failure is no answer yet while its workflow is still running. */
  wholeRuns?: boolean;
}

export interface Patience {
  pollMs: number;
  /** How long CI has to show up at all. */
  graceMs: number;
  /** How long green checks must stay as they are, since the end of one may start another. */
  quietMs?: number;
  timeoutMs: number;
  signal: AbortSignal;
  /** Waits between polls, in place of a plain sleep. It may throw to end the wait. */
  pause?(ms: number): Promise<void>;
}

/** The name of the workflow and job that run `address`, which must not wait for themselves. */
const OWN_JOB = 'roundfix address';

export function patienceOf({ watch }: Config, signal: AbortSignal): Patience {
  const { poll_interval: pollMs, check_grace_period: graceMs, review_timeout: timeoutMs } = watch;
  return { pollMs, graceMs, quietMs: Math.min(watch.quiet_period, graceMs), timeoutMs, signal };
}

/** Polls until CI on exactly this commit has an answer, quickly at first and then every `pollMs`. */
export async function waitForCi(
  api: GitHubApi,
  sha: string,
  patience: Patience,
  expected: Expectation = {},
): Promise<CiVerdict> {
  const started = Date.now();
  const { signal, quietMs = 0, timeoutMs, pause = (ms) => sleep(ms, undefined, { signal }) } = patience;
  const graceMs = Math.min(patience.graceMs, timeoutMs);
  const unreadable = onFault(({ message }) => ({ checks: [], unreadable: [message] }), 'unavailable', 'rate-limited');
  let last = { listing: '', since: started };
  for (let interval = 500; ; interval *= 2) {
    const verdict = judgeCi(await readChecks(api, sha).catch(unreadable), expected);
    const listing = verdict.checks.map(identityOf).sort().join();
    if (listing !== last.listing) last = { listing, since: Date.now() };
    const settledAt = Math.min(last.since, started + timeoutMs) + quietMs;
    const ends: Record<CiVerdict['state'], number> = {
      passed: Math.max(settledAt, started + (isComplete(verdict.checks, expected) ? 0 : graceMs)),
      failed: started + failurePatience(verdict, expected, graceMs, timeoutMs),
      pending: started + timeoutMs,
      'awaiting-approval': started,
      none: started + graceMs,
      unreadable: started + graceMs,
    };
    const left = ends[verdict.state] - Date.now();
    if (left <= 0) return verdict;
    await pause(Math.min(interval, patience.pollMs, left));
  }
}

/** A review bot's check says nothing of the code, so unless it is required, a lone green one is `none`. */
function judgeCi(head: HeadChecks, { required = [], workflows = [] }: Expectation): CiVerdict {
  const isRequired = (check: Check): boolean => required.some((one) => meets(check, one));
  const checks = head.checks.filter(
    (check) => (!botOfCheck(check) || isRequired(check)) && check.name.toLowerCase() !== OWN_JOB,
  );
  const having = (state: Check['state']): Check[] => {
    const found = checks.filter((check) => check.state === state);
    const jobs = found.filter(({ kind }) => kind !== 'workflow-run');
    return jobs.length > 0 ? jobs : found;
  };
  const verdict = (state: CiVerdict['state'], why: string): CiVerdict => ({
    state,
    why,
    failed: having('failed'),
    checks,
  });
  const namesOf = (some: readonly { name: string }[]): string => someOf([...new Set(some.map(({ name }) => name))]);

  const unsettled = (['failed', 'pending', 'awaiting-approval'] as const).find((state) => having(state).length > 0);
  if (unsettled) return verdict(unsettled, namesOf(having(unsettled)));
  if (head.unreadable.length > 0) return verdict('unreadable', head.unreadable.join('; '));
  // Where check runs are hidden from the token, a workflow run stands for jobs whose names are unknown.
  const missing = head.hidesJobs ? [] : required.filter((one) => !checks.some((check) => meets(check, one)));
  if (missing.length > 0)
    return verdict(checks.length > 0 ? 'pending' : 'none', `required, and not reported: ${namesOf(missing)}`);
  if (required.length > 0) return verdict('passed', namesOf(required));
  if (having('passed').length === 0) return verdict('none', 'no check ran on this commit');
  const owed = workflows.filter(({ isConditional }) => !isConditional).map(({ path }) => path);
  return owed.length > 0 && !checks.some(isFromActions)
    ? verdict('none', `no workflow ran on this commit, though it has ${someOf(owed)}`)
    : verdict('passed', namesOf(having('passed')));
}

function isFromActions({ kind, by }: Check): boolean {
  return kind === 'workflow-run' || by === 'github-actions';
}

function meets(check: Check, { name, app }: RequiredCheck): boolean {
  return check.kind !== 'workflow-run' && check.name === name && (!app || !check.app || check.app === app);
}

/** Whether all that could be foreseen has reported. Where nothing could, only the grace period tells. */
function isComplete(checks: readonly Check[], { required = [], workflows = [] }: Expectation): boolean {
  const hasRun = ({ path }: ExpectedWorkflow): boolean => checks.some(({ workflow }) => workflow?.path === path);
  const hasReported = (one: RequiredCheck): boolean => checks.some((check) => meets(check, one));
  return required.length + workflows.length > 0 && workflows.every(hasRun) && required.every(hasReported);
}

function failurePatience(
  { checks }: CiVerdict,
  { rerun = [], wholeRuns }: Expectation,
  graceMs: number,
  timeoutMs: number,
): number {
  if (wholeRuns && checks.some((check) => isFromActions(check) && check.state === 'pending')) return timeoutMs;
  const old = new Set(rerun.map(identityOf));
  return checks.some((check) => old.has(identityOf(check))) ? graceMs : 0;
}

function identityOf({ kind, id, state, workflow }: Check): string {
  return `${kind} ${id} ${workflow?.attempt} ${state}`;
}
