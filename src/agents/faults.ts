import { oneLine } from '../system/text.ts';
import { BUILT_IN_AGENTS } from './catalog.ts';
import { type Clues, isSpentBalance, kindOfError } from './fault-kinds.ts';
import { resetTime } from './reset-time.ts';
import type { FaultEnding, FaultKind, TurnEnding } from './session.ts';

const AGAIN = 'then run the same command again.';
const TROUBLES: Record<FaultKind, { what: string; hint: string }> = {
  login: { what: 'is not logged in', hint: `Log in to the agent, ${AGAIN}` },
  quota: { what: 'is out of quota', hint: `Wait for the quota to renew or name another agent with --agent, ${AGAIN}` },
  'rate-limit': { what: 'hit a rate limit', hint: `Wait a little or lower worktree.concurrency, ${AGAIN}` },
  service: { what: 'got no answer from its service', hint: `Wait until the service is back, ${AGAIN}` },
  context: { what: 'has filled its context', hint: `Make the work smaller, or name a model with more room, ${AGAIN}` },
  spawn: { what: 'could not start', hint: 'Check that its command runs by itself; `roundfix doctor` tests it.' },
  disk: { what: 'ran out of disk space', hint: `Free some space (\`roundfix gc\` reclaims ours), ${AGAIN}` },
  selection: {
    what: 'refused the selection',
    hint: 'Name a model and an effort that it offers; `roundfix profiles validate` tests those in your config.',
  },
};

type Known = Clues & { resetsAt?: number };

/** What an error means that a client reports as its own. */
export function errorEnding(agent: string, message: string, known: Known = {}): TurnEnding {
  const text = message.slice(0, 4000);
  const kind = kindOfError(text, known);
  if (kind) return faultEnding(agent, kind, text, known);
  return { kind: 'failed', message: `${agent} failed: ${oneLine(text, 2000)}` };
}

/** `said` is the agent's own account of the trouble. */
export function faultEnding(agent: string, kind: FaultKind, said: string, known: Known = {}): FaultEnding {
  const login = kind === 'login' ? BUILT_IN_AGENTS.get(agent)?.login : undefined;
  const mayPass = kind === 'quota' || kind === 'rate-limit' || kind === 'service';
  const resetsAt = mayPass ? (known.resetsAt ?? resetTime(said, Date.now())) : undefined;
  const fault = {
    kind,
    message: `${agent} ${TROUBLES[kind].what}: ${oneLine(said, 600)}`,
    hint: login ? `${login}, ${AGAIN}` : TROUBLES[kind].hint,
    passes: resetsAt !== undefined || (mayPass && !(kind === 'quota' && isSpentBalance(said, known))),
    resetsAt,
  };
  return { kind: 'fault', fault };
}
