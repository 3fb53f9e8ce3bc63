import type { Config } from '../config/schema.ts';
import type { TurnEnded } from '../journal/events.ts';
import { LONGEST_TIMER_MS } from '../system/time.ts';
import { Halt } from './halt.ts';

export interface Spend {
  turns: number;
  /** Turns whose agent did not say what they used. */
  unreported: number;
  tokens: number;
  costUsd?: number;
  /** Turns whose cost is in `costUsd`. */
  priced?: number;
}

export function addUsage(spend: Spend, { tokens, costUsd, estimated }: TurnEnded['usage']): void {
  spend.turns++;
  if (tokens === undefined || estimated) spend.unreported++;
  else spend.tokens += tokens;
  if (costUsd === undefined) return;
  spend.costUsd = (spend.costUsd ?? 0) + costUsd;
  spend.priced = (spend.priced ?? 0) + 1;
}

/** A Run's bounds. Time ends it at once; tokens and cost end it before the next turn. */
export class Budget {
  readonly spend: Spend = { turns: 0, unreported: 0, tokens: 0 };
  /** In epoch milliseconds. */
  deadline = Number.POSITIVE_INFINITY;
  private excusedUntil = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly limits: Config['budget'],
    private readonly expire: (halt: Halt) => void,
  ) {
    this.renew();
  }

  /** The time allowed starts again whenever a work item settles: it bounds a stall, not a long Spec. */
  renew(): void {
    this.expireAt(Math.max(Date.now(), this.excusedUntil) + this.limits.max_run_duration);
  }

  /** Time that goes by waiting for an agent's service is no stall. Waits that overlap count once. */
  excuse(from: number, until: number): void {
    const added = until - Math.max(from, this.excusedUntil);
    if (added <= 0) return;
    this.excusedUntil = until;
    this.expireAt(this.deadline + added);
  }

  assertRoomForTurn(): void {
    const { enabled, max_tokens: maxTokens, max_cost_usd: maxCost } = this.limits;
    const { tokens, costUsd = 0 } = this.spend;
    if (!enabled) return;
    if (maxTokens && tokens >= maxTokens) throw exceeded('max_tokens', `${tokens} of ${maxTokens} tokens were used`);
    if (maxCost && costUsd >= maxCost)
      throw exceeded('max_cost_usd', `$${costUsd.toFixed(2)} of $${maxCost} was spent`);
  }

  close(): void {
    clearTimeout(this.timer);
  }

  private expireAt(deadline: number): void {
    const { enabled, max_run_duration: allowed } = this.limits;
    if (!enabled || allowed <= 0) return;
    this.close();
    this.deadline = deadline;
    const halt = exceeded('max_run_duration', `nothing settled for ${allowed / 1000} s`);
    this.timer = setTimeout(() => this.expire(halt), Math.min(deadline - Date.now(), LONGEST_TIMER_MS)).unref();
  }
}

function exceeded(key: string, what: string): Halt {
  const hint = `Run the same command again to continue, or raise budget.${key}.`;
  return new Halt('BudgetExceeded', `budget.${key} was reached: ${what}`, { hint });
}
