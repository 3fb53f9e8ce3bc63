import type { TurnEnded, TurnStarted } from '../journal/events.ts';
import { oneLine } from '../system/text.ts';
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

type Said = Pick<TurnEnded, 'ending' | 'message' | 'answer'>;

/** Why a turn's work is not to be judged at all: the agent failed, or took the honest way out. */
export function objectionToTurn({ ending, message, answer }: Said): Objection | undefined {
  if (ending === 'failed')
    return { reason: 'agent-failed', why: `the agent failed: ${oneLine(message ?? '')}`, feedback: false };
  const blocked = /^[*_`]{0,2}BLOCKED[*_`]{0,2}:[*_`]{0,2}(.*)$/.exec(lastLines(answer, 1).join(''));
  if (!blocked) return undefined;
  return { reason: 'blocked', why: `BLOCKED: ${oneLine(blocked[1] ?? '') || 'no reason given'}`, feedback: false };
}

/** An objection in the light of how the turn ended. An agent that only asked a question is waiting for a person. */
export function explain(objection: Objection, { ending, answer }: Said): Objection {
  const stopped = { idle: 'the agent fell silent and was stopped', timeout: 'the agent timed out and was stopped' };
  const cut = ending === 'idle' || ending === 'timeout' ? stopped[ending] : undefined;
  if (objection.reason !== 'no-change') return cut ? { ...objection, why: `${objection.why} (${cut})` } : objection;
  if (cut) return { reason: 'agent-failed', why: `${cut}, with nothing changed`, feedback: false };

  const question = lastLines(answer, 8).findLast((line) => /[?？][*_"')]{0,3}$/.test(line));
  if (question) return { reason: 'blocked', why: `BLOCKED: the agent asked: ${oneLine(question)}`, feedback: false };
  const said = oneLine(lastLines(answer, 1).join(''), 160);
  return said ? { ...objection, why: `${objection.why}; the agent said: ${said}` } : objection;
}

function lastLines(text: string, count: number): string[] {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter(Boolean).slice(-count);
}
