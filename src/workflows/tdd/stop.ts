import { Halt } from '../../engine/halt.ts';
import type { Settlement } from '../../engine/work-item.ts';

export type Failed = Extract<Settlement, { status: 'failed' }>;
export type Completed = Extract<Settlement, { status: 'completed' }>;

const REPLAN =
  'Answer it in the plan, or split the round there, and run the same command again; --fresh starts the round over.';

/** A round cannot go on without a person: its builder asked a question, or its work was not accepted. */
export class RoundStopped extends Halt {
  readonly keptAt: string | undefined;

  /** `where` is such as `round 2, green`. */
  constructor(where: string, { objection, keptAt }: Pick<Failed, 'objection' | 'keptAt'>, hint = REPLAN) {
    const { reason, why, evidence } = objection;
    const log = evidence?.[0]?.log;
    const cause = [
      reason === 'blocked' ? why : `${reason}: ${why}`,
      log && !why.includes(log) && `diagnostics: ${log}`,
    ];
    super('Unresolved', `${where}: ${cause.filter(Boolean).join('; ')}`, { hint });
    this.keptAt = keptAt;
  }
}

/** The settlement of work that a round cannot do without. */
export function required(where: string, settlement: Settlement): Completed {
  if (settlement.status === 'failed') throw new RoundStopped(where, settlement);
  return settlement;
}
