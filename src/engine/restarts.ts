import type { TurnEnding } from '../agents/session.ts';
import type { AgentFallback } from './agent-fallback.ts';

/** For each kind of trouble that no wait would mend: how often the agent is started again in one turn, and how. */
const REMEDIES = {
  crash: { times: 3, next: 'starting it again, with what it has written' },
  context: { times: 3, next: 'going on in a new conversation, with what it has written' },
  unknown: { times: 1, next: 'trying once more' },
};

type Trouble = keyof typeof REMEDIES;

export interface Handling {
  ending: TurnEnding;
  /** The turn is to be taken again at once, and if it `forgets`, in a new conversation. */
  restart?: { next: string; forgets: boolean };
}

/** Counts one turn's crashes, full contexts and unknown errors. */
export class Restarts {
  private readonly used = new Map<Trouble, number>();

  /** A client that falls silent having written nothing has most likely lost its connection. */
  afterSilence(): Handling['restart'] {
    if (this.used.has('unknown')) return undefined;
    this.used.set('unknown', 1);
    return { next: REMEDIES.unknown.next, forgets: false };
  }

  handle(ending: TurnEnding, fallback: AgentFallback): Handling {
    const [trouble, message = ''] = troubleOf(ending) ?? [];
    if (!trouble) return { ending };
    const count = (this.used.get(trouble) ?? 0) + 1;
    this.used.set(trouble, count);
    const { times, next } = REMEDIES[trouble];
    // A conversation in which the client has crashed twice may be what crashes it.
    if (count <= times) return { ending, restart: { next, forgets: trouble === 'context' || count > 1 } };
    // By now the work itself is the likely cause, and it alone fails: the rest of the Run goes on.
    if (trouble === 'unknown' || !fallback.passOn(trouble, message)) return { ending: { kind: 'failed', message } };
    this.used.clear();
    return { ending, restart: { next: 'the fallback goes on from what was written', forgets: true } };
  }
}

function troubleOf(ending: TurnEnding): [Trouble, string] | undefined {
  if (ending.kind === 'fault') return ending.fault.kind === 'context' ? ['context', ending.fault.message] : undefined;
  if (ending.kind !== 'failed' || ending.cause === 'refusal') return undefined;
  return [ending.cause ?? 'unknown', ending.message];
}
