import type { Outcome, RunEnded } from '../journal/events.ts';
import { type ErrorDetails, RoundfixError, toRoundfixError } from '../system/errors.ts';

export type RunEnding = Pick<RunEnded, 'outcome' | 'reason' | 'next' | 'details' | 'renamedTo'>;

/** Ends a Run early, through no fault of the work. What was done is kept for the same command to continue. */
export class Halt extends RoundfixError {
  constructor(
    readonly outcome: Outcome,
    message: string,
    details: ErrorDetails,
  ) {
    super('failed', message, details);
  }
}

/** How a Run ends when `thrown` cuts it short. */
export function endingOf(thrown: unknown): RunEnding {
  const error = toRoundfixError(thrown);
  const outcome = error instanceof Halt ? error.outcome : error.kind === 'interrupted' ? 'Stopped' : 'Failed';
  return { outcome, reason: error.located, next: error.hint };
}
