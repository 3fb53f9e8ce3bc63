import { setTimeout as sleep } from 'node:timers/promises';
import { someOf } from '../system/text.ts';
import type { GitHubApi } from './api.ts';
import { type Check, type HeadChecks, readChecks } from './checks.ts';
import { onFault } from './failure.ts';
import { botOfCheck } from './review-bots.ts';

export interface CiVerdict {
  /** `none`: no CI started. After `waitForCi`, `pending` means that time ran out. */
  state: 'passed' | 'failed' | 'pending' | 'awaiting-approval' | 'none' | 'unreadable';
  /** One line that names the checks, or what could not be read. */
  why: string;
  failed: Check[];
}

export interface Patience {
  pollMs: number;
  /** How long CI has to show up at all. */
  graceMs: number;
  timeoutMs: number;
  signal: AbortSignal;
  /** Waits between polls, in place of a plain sleep. It may throw to end the wait. */
  pause?(ms: number): Promise<void>;
}

/** The name of the workflow and job that run `address`, which must not wait for themselves. */
const OWN_JOB = 'roundfix address';

/** A review bot's check says nothing of the code, so a lone green one is `none`. */
function judgeCi({ checks, unreadable }: HeadChecks): CiVerdict {
  const ci = checks.filter((check) => !botOfCheck(check) && check.name.toLowerCase() !== OWN_JOB);
  const having = (state: Check['state']): Check[] => {
    const found = ci.filter((check) => check.state === state);
    const jobs = found.filter(({ kind }) => kind !== 'workflow-run');
    return jobs.length > 0 ? jobs : found;
  };
  const verdict = (state: CiVerdict['state'] & Check['state']): CiVerdict | undefined => {
    const names = new Set(having(state).map(({ name }) => name));
    return names.size === 0 ? undefined : { state, why: someOf([...names]), failed: having('failed') };
  };
  const unsettled = verdict('failed') ?? verdict('pending') ?? verdict('awaiting-approval');
  if (unsettled) return unsettled;
  if (unreadable.length > 0) return { state: 'unreadable', why: unreadable.join('; '), failed: [] };
  return verdict('passed') ?? { state: 'none', why: 'no check ran on this commit', failed: [] };
}

/** Polls until CI on exactly this commit has an answer, quickly at first and then every `pollMs`. */
export async function waitForCi(api: GitHubApi, sha: string, patience: Patience): Promise<CiVerdict> {
  const started = Date.now();
  const { signal, pause = (ms) => sleep(ms, undefined, { signal }) } = patience;
  const unreadable = onFault(({ message }) => ({ checks: [], unreadable: [message] }), 'unavailable', 'rate-limited');
  for (let interval = 500; ; interval *= 2) {
    const verdict = judgeCi(await readChecks(api, sha).catch(unreadable));
    const limits: Partial<Record<CiVerdict['state'], number>> = {
      pending: patience.timeoutMs,
      none: patience.graceMs,
      unreadable: patience.graceMs,
    };
    const left = Math.min(limits[verdict.state] ?? 0, patience.timeoutMs) - (Date.now() - started);
    if (left <= 0) return verdict;
    await pause(Math.min(interval, patience.pollMs, left));
  }
}
