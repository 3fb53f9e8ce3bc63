import type { TurnEnded } from '../../journal/events.ts';
import type { TurnState } from '../../journal/run-state.ts';

/** What some turns used. A figure that none of them reported is null, never zero. */
export interface Spending {
  turns: number;
  /** Turns that are missing from `tokens`. */
  unreported: number;
  tokens: number | null;
  costUsd: number | null;
  cachedReadTokens: number | null;
  /** The share of all input tokens that the provider served from its cache. */
  cacheHitRate: number | null;
}

type Figure = Exclude<keyof TurnEnded['usage'], 'basis' | 'estimated'>;

export function spendingOf(turns: readonly TurnState[]): Spending {
  const usages = turns.flatMap(({ ended }) => ended?.usage ?? []);
  // Only tokens are ever estimated: a cost is always the agent's own figure.
  const counted = usages.filter(({ estimated }) => !estimated);
  const sum = (figure: Figure, among = counted): number | null => {
    const figures = among.flatMap((usage) => usage[figure] ?? []);
    return figures.length === 0 ? null : figures.reduce((total, next) => total + next);
  };
  const cached = sum('cachedReadTokens');
  const input = (cached ?? 0) + (sum('inputTokens') ?? 0) + (sum('cachedWriteTokens') ?? 0);
  return {
    turns: turns.length,
    unreported: turns.length - counted.filter(({ tokens }) => tokens !== undefined).length,
    tokens: sum('tokens'),
    costUsd: sum('costUsd', usages),
    cachedReadTokens: cached,
    cacheHitRate: cached === null || input === 0 ? null : cached / input,
  };
}
