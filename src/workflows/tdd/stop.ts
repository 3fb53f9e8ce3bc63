import { Halt } from '../../engine/halt.ts';
import type { FailureReason, Settlement } from '../../engine/work-item.ts';

type Failed = Extract<Settlement, { status: 'failed' }>;
export type Completed = Extract<Settlement, { status: 'completed' }>;

const AGAIN = 'and run the same command again; --fresh starts the round over.';
const HINTS: Partial<Record<FailureReason, string>> = {
  blocked: `Answer it in the plan, ${AGAIN}`,
  'not-red': `If a criterion is met already, tick it in the feature doc, ${AGAIN}`,
  'agent-failed': `See that the agent works, ${AGAIN}`,
};

/** A round cannot go on without a person: its builder asked a question, or its work was not accepted. */
export class RoundStopped extends Halt {
  readonly keptAt: string | undefined;

  /** `where` is such as `round 2, green`. */
  constructor(where: string, { objection, keptAt }: Pick<Failed, 'objection' | 'keptAt'>, hint?: string) {
    const { reason, why, evidence } = objection;
    const log = evidence?.[0]?.log;
    const cause = [
      reason === 'blocked' ? why : `${reason}: ${why}`,
      log && !why.includes(log) && `diagnostics: ${log}`,
    ];
    super(reason === 'agent-failed' ? 'Failed' : 'Unresolved', `${where}: ${cause.filter(Boolean).join('; ')}`, {
      hint: hint ?? HINTS[reason] ?? `Guide the builder in the plan, or split the round there, ${AGAIN}`,
    });
    this.keptAt = keptAt;
  }
}

/** The settlement of work that a round cannot do without. */
export function required(where: string, settlement: Settlement, hint?: string): Completed {
  if (settlement.status === 'failed') throw new RoundStopped(where, settlement, hint);
  return settlement;
}
