import type { Config } from '../../config/schema.ts';
import { addUsage, type Spend } from '../../engine/budget.ts';
import { Halt } from '../../engine/halt.ts';
import type { Park, QueueItem, QueueState } from '../../journal/delivery.ts';
import { readJournal } from '../../journal/reader.ts';
import { runFiles } from '../../journal/run-folder.ts';
import { shellQuote } from '../../system/text.ts';
import { LONGEST_TIMER_MS } from '../../system/time.ts';
import { isReviewOmitted } from '../review/reviewers.ts';

/** What the queue's Runs have used, from their own journals. */
export function spendOf(stateDir: string, { items }: QueueState): Spend {
  const spend = { turns: 0, unreported: 0, tokens: 0 };
  for (const run of items.flatMap(({ runs }) => runs)) {
    for (const record of readJournal(runFiles(stateDir, run).journal))
      if (record.type === 'turn-ended') addUsage(spend, record.usage);
  }
  return spend;
}

/** The limits bound what agents do. Work that is already paid for is still published and merged. */
export function limitReached(config: Config, stateDir: string, state: QueueState, item: QueueItem): Park | undefined {
  const needsAgent = item.stage === 'reviewing' ? !isReviewOmitted(config) : ['queued', 'running'].includes(item.stage);
  if (!needsAgent) return undefined;
  const { deadline, tokens } = state.started.limits;
  const next = `continue in a new queue with \`roundfix deliver start ${shellQuote(item.slug)}\``;
  if (deadline && Date.now() >= Date.parse(deadline))
    return { blocker: 'queue-deadline', why: `the deadline, ${deadline}, has passed`, next };
  const isSpent = tokens !== undefined && spendOf(stateDir, state).tokens >= tokens;
  return isSpent ? { blocker: 'queue-token-ceiling', why: `the queue's ${tokens} tokens are used`, next } : undefined;
}

/** The config for an item's Runs: they get what is left of the tokens, and neither push nor notify by themselves. */
export function configWithin(config: Config, stateDir: string, state: QueueState): Config {
  const { tokens } = state.started.limits;
  const quiet = {
    ...config,
    implement: { ...config.implement, auto_push: false },
    notify: { ...config.notify, enabled: false },
  };
  if (tokens === undefined) return quiet;
  const own = config.budget.enabled
    ? config.budget
    : { ...config.budget, max_run_duration: 0, max_tokens: undefined, max_cost_usd: undefined };
  const left = tokens - spendOf(stateDir, state).tokens;
  return { ...quiet, budget: { ...own, enabled: true, max_tokens: Math.min(own.max_tokens || left, left) } };
}

/** Runs `work` with a signal that also aborts at the deadline. */
export async function untilDeadline<T>(
  state: QueueState,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const { deadline } = state.started.limits;
  const left = deadline ? Date.parse(deadline) - Date.now() : Number.POSITIVE_INFINITY;
  if (left >= LONGEST_TIMER_MS) return work(signal);
  const expiry = new AbortController();
  const timer = setTimeout(
    () => expiry.abort(new Halt('BudgetExceeded', "the queue's deadline has passed", {})),
    left + 1,
  );
  return work(AbortSignal.any([signal, expiry.signal])).finally(() => clearTimeout(timer));
}
