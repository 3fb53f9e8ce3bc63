import type { TurnStarted } from '../journal/events.ts';
import type { Kept } from './kept-work.ts';
import type { Objection, Proposal } from './work-item.ts';

/** What an agent is asked to do next, and the work that it finds in its workspace. */
export interface TurnRequest extends Pick<TurnStarted, 'attempt' | 'purpose' | 'feedback'> {
  from?: Proposal;
  /** This very turn was begun before, and cut short. */
  interrupted?: boolean;
}

/** Whether an earlier Run paid for a whole turn that was never turned down. It is judged, not bought again. */
export function awaitsVerdict({ turn, settled }: Kept): boolean {
  return settled?.status !== 'failed' && turn?.ended !== undefined && turn.ended.ending !== 'fault';
}

/** The first turn of a Run: a new one, the rest of an interrupted one, or a new try at work that failed. */
export function openingTurn(kept: Kept | undefined): TurnRequest {
  const fresh = { attempt: 1, purpose: 'work', from: kept?.proposal } as const;
  if (kept?.settled?.status === 'failed') {
    return { ...fresh, feedback: { why: kept.settled.why ?? '', evidence: kept.settled.evidence ?? [] } };
  }
  const { attempt, purpose, feedback } = kept?.turn?.started ?? { ...fresh, feedback: undefined };
  return { attempt, purpose, feedback, from: kept?.proposal, interrupted: kept !== undefined };
}

/** The turn that an objection earns, if any: one for feedback, and one besides for a conflict. */
export function turnAfter(
  objection: Objection,
  used: { attempt: number; conflicted: boolean; from: Proposal },
  turns: number,
): TurnRequest | undefined {
  const { attempt, conflicted, from } = used;
  if (objection.reason === 'conflict') return conflicted ? undefined : { attempt, purpose: 'conflict', from };
  if (!objection.feedback || attempt >= turns) return undefined;
  return {
    attempt: attempt + 1,
    purpose: 'feedback',
    from,
    feedback: { why: objection.why, evidence: objection.evidence ?? [] },
  };
}
