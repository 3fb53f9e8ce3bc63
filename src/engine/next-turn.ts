import { blockedReason, closingPromise, closingQuestion } from '../agents/last-words.ts';
import type { TurnEnded, TurnStarted } from '../journal/events.ts';
import { oneLine } from '../system/text.ts';
import type { Kept } from './kept-work.ts';
import { SUPERSEDED } from './messages.ts';
import type { FailureReason, Objection, Proposal, Role, WorkItem } from './work-item.ts';

/** What an agent is asked to do next, and the work that it finds in its workspace. */
export interface TurnRequest extends Pick<TurnStarted, 'attempt' | 'rung' | 'purpose' | 'feedback'> {
  from?: Proposal;
  /** This very turn was begun before, and cut short. */
  interrupted?: boolean;
  /** The work so far answers an earlier text. */
  outdated?: boolean;
}

/** Whether an earlier Run paid for a whole turn that was never turned down. It is judged, not bought again. */
export function awaitsVerdict({ turn, settled }: Kept): boolean {
  return settled?.status !== 'failed' && turn?.ended !== undefined && turn.ended.ending !== 'fault';
}

/** The first turn of a Run: a new one, the rest of an interrupted one, or a new try at work that failed. */
export function openingTurn(kept: Kept | undefined): TurnRequest {
  const fresh = { attempt: 1, purpose: 'work', from: kept?.proposal, outdated: kept?.outdated } as const;
  if (kept?.settled?.status === 'failed') {
    return { ...fresh, feedback: { why: kept.settled.why ?? '', evidence: kept.settled.evidence ?? [] } };
  }
  if (kept?.outdated) return fresh;
  const { attempt, rung, purpose, feedback } = kept?.turn?.started ?? (fresh as TurnRequest);
  return { attempt, rung, purpose, feedback, from: kept?.proposal, interrupted: kept !== undefined };
}

/** A conflict comes back only because other work has landed meanwhile, which is no fault of this work's. */
const MOST_CONFLICTS = 6;
/** No stronger agent could mend these, or they are a person's to settle. */
const NOT_THE_AGENTS: readonly FailureReason[] = ['blocked', 'conflict', 'superseded', 'temporary-failure'];

/** The turns that an item has had. */
export interface Used extends Pick<TurnStarted, 'attempt' | 'rung'> {
  conflicts: number;
  from: Proposal;
}

/** The turn that an objection earns from the same agent, if any: one for feedback, and others besides for conflicts. */
export function turnAfter(objection: Objection, used: Used, turns: number): TurnRequest | undefined {
  const { attempt, rung, conflicts, from } = used;
  if (objection.reason === 'conflict')
    return conflicts < MOST_CONFLICTS ? { attempt, rung, purpose: 'conflict', from } : undefined;
  if (!objection.feedback || attempt >= turns) return undefined;
  return { attempt: attempt + 1, rung, purpose: 'feedback', from, feedback: feedbackOf(objection) };
}

/** The first turn of the next agent up, where the work has failed and one of the profile's `rungs` is left. */
export function turnOneUp(objection: Objection, { rung = 0, from }: Used, rungs: number): TurnRequest | undefined {
  if (rung >= rungs || NOT_THE_AGENTS.includes(objection.reason)) return undefined;
  return { attempt: 1, rung: rung + 1, purpose: 'work', from, feedback: feedbackOf(objection) };
}

function feedbackOf({ why, evidence = [] }: Objection): TurnRequest['feedback'] {
  return { why, evidence };
}

type Said = Pick<TurnEnded, 'ending' | 'message' | 'answer'>;

/** Why a turn's work is not to be judged at all: the agent failed, or took the honest way out. */
export function objectionToTurn({ ending, message, answer }: Said): Objection | undefined {
  if (ending === 'failed')
    return { reason: 'agent-failed', why: `the agent failed: ${oneLine(message ?? '')}`, feedback: false };
  const reason = blockedReason(answer);
  if (reason === undefined) return undefined;
  return { reason: 'blocked', why: `BLOCKED: ${oneLine(reason) || 'no reason given'}`, feedback: false };
}

const CUT_OFF: Partial<Record<Said['ending'], string>> = {
  idle: 'the agent fell silent and was stopped',
  timeout: 'the agent timed out and was stopped',
};
/** These write a document or a report in which open questions have a place. */
const MAY_ASK: readonly Role[] = ['plan', 'qa', 'red', 'green', 'simplify'];

/** Why a turn that changed something may still not have done its work. */
export function whyUnfinished({ ending, answer }: Said, { role, policy }: WorkItem): Objection | undefined {
  const unfinished = (sign: string): Objection => ({
    reason: 'unfinished',
    why: `${sign}, and no check shows that the work is finished`,
    feedback: true,
  });
  const cut = CUT_OFF[ending];
  // Tests that were meant to fail, and do, have shown as much as a check can.
  if (policy.expect === 'red') return undefined;
  if (cut) return unfinished(cut);
  const question = MAY_ASK.includes(role) ? undefined : closingQuestion(answer);
  if (question) return asked(question);
  const promise = closingPromise(answer);
  return promise ? unfinished(`the agent ended its turn with "${oneLine(promise, 160)}"`) : undefined;
}

/** An objection in the light of how the turn ended. An agent that only asked a question is waiting for a person. */
export function explain(objection: Objection, { ending, answer }: Said): Objection {
  const cut = CUT_OFF[ending];
  if (objection.reason === 'unfinished') return objection;
  if (objection.reason !== 'no-change') return cut ? { ...objection, why: `${objection.why} (${cut})` } : objection;
  if (cut) return { reason: 'agent-failed', why: `${cut}, with nothing changed`, feedback: false };

  // With nothing done, even an offer is a question.
  const question = lastLines(answer, 8).findLast((line) => /[?？][*_"')]{0,3}$/.test(line)) ?? closingQuestion(answer);
  if (question) return asked(question);
  const said = oneLine(lastLines(answer, 1).join(''), 160);
  return said ? { ...objection, why: `${objection.why}; the agent said: ${said}` } : objection;
}

function asked(question: string): Objection {
  return { reason: 'blocked', why: `BLOCKED: the agent asked: ${oneLine(question)}`, feedback: false };
}

function lastLines(text: string, count: number): string[] {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter(Boolean).slice(-count);
}

/** A person's message earns a turn of its own, and a feedback turn after it. */
export function turnForMessage(objection: Objection, { rung, from }: Used): TurnRequest {
  return {
    attempt: 1,
    rung,
    purpose: 'work',
    from,
    feedback: objection === SUPERSEDED ? undefined : feedbackOf(objection),
  };
}
