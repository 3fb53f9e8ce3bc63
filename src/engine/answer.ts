import type { TurnEnded } from '../journal/events.ts';
import { oneLine } from '../system/text.ts';
import type { Objection } from './work-item.ts';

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
