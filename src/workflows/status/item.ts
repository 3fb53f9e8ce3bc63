import type { Diffstat } from '../../git/diffstat.ts';
import type { JournalRecord } from '../../journal/events.ts';
import type { Cost, Digest, ItemDigest } from './digest.ts';

/** Most urgent first. */
export const STATES = ['question', 'failed', 'look', 'ready', 'interrupted', 'running'] as const;
export type State = (typeof STATES)[number];

/** One thing that waits for a person. */
export interface StatusItem {
  id: string;
  state: State;
  title: string;
  /** Why it failed, stopped or needs a look. */
  why?: string;
  /** The output of the check that failed. */
  log?: string;
  /** The files in which a finished job conflicts with the branch that it began from. */
  conflicts?: readonly string[];
  /** The agent's own words. */
  said?: string;
  /** For one that is running, what it did last. */
  latest?: JournalRecord;
  label?: string;
  changes?: Diffstat;
  cost: Cost;
  branch?: string;
  pullRequest?: string;
  /** One command. */
  next: string;
  /** Changes whenever there is news of the item, which ends a dismissal. */
  stamp: string;
  updated?: string;
  /** The Runs of its scope, oldest first, up to the last that worked on it. */
  runs: readonly Digest[];
  /** The work that a message is for. Without any, `answer` can at most go on with the Run. */
  work: readonly Pick<ItemDigest, 'key' | 'agent' | 'said'>[];
  /** The commits that it has put on `branch`: once they are merged, it waits no more. */
  commits?: readonly string[];
  /** The Spec that `deliver retry` takes up, where the Delivery Queue owns the work. */
  delivery?: string;
}

/** A figure that none of the parts has stays unknown. */
export function totalCost(parts: readonly Cost[]): Cost {
  const sum = (figure: keyof Cost): number | null =>
    parts.reduce<number | null>((total, part) => (part[figure] === null ? total : (total ?? 0) + part[figure]), null);
  return { tokens: sum('tokens'), costUsd: sum('costUsd') };
}

export const jobOf = (runs: readonly Digest[]): Digest['job'] => runs.findLast(({ job }) => job)?.job;

/** What all items take from their Runs, of which `run` is the last. */
export function fromRuns(
  runs: readonly Digest[],
  run: Digest,
): Pick<StatusItem, 'runs' | 'stamp' | 'updated' | 'branch' | 'cost' | 'work'> {
  return { runs, stamp: run.id, updated: run.updated, branch: run.branch, cost: totalCost(runs), work: [] };
}

/** A question, or a failure that guidance may mend. */
export function fromFailure(
  id: string,
  failed: ItemDigest,
): Pick<StatusItem, 'state' | 'why' | 'log' | 'said' | 'changes' | 'next' | 'work'> {
  const { reason, why, said, changes, log } = failed;
  const shared = { said, changes, work: [failed] };
  if (reason === 'blocked') return { ...shared, state: 'question', next: `roundfix answer ${id} "<your answer>"` };
  // The words are shown whole just below.
  const brief = said ? why?.replace(/; the agent said: .*/s, '') : why;
  return { ...shared, state: 'failed', why: brief, log, next: retryCommand(id, reason) };
}

/** Guidance is of no use to an agent that broke down, or to a check that cannot run. */
export function retryCommand(id: string, reason: string | undefined): string {
  return `roundfix answer ${id}${reason === 'agent-failed' || reason === 'unrunnable' ? '' : ' "<guidance>"'}`;
}

/** Whether the Run was cut short through no fault of the work. */
export function wasInterrupted({ ended }: Digest): boolean {
  return ended?.abandoned === true || ended?.outcome === 'Stopped' || ended?.outcome === 'BudgetExceeded';
}

/** Commits that could not reach their branch need a look too, but that work is not over. */
export function hasFinished({ state, runs }: StatusItem): boolean {
  return state === 'ready' || (state === 'look' && runs.at(-1)?.ended?.outcome !== 'IntegrationPending');
}
