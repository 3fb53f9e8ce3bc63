import { oneLine } from '../system/text.ts';
import { BUILT_IN_AGENTS } from './catalog.ts';
import { resetTime } from './reset-time.ts';
import type { FaultEnding, FaultKind, TurnEnding } from './session.ts';

const anyOf = (...phrases: string[]): RegExp => new RegExp(`\\b(?:${phrases.join('|')})\\b`, 'i');

/** Phrases that mean the same wherever they are printed. The first match wins. */
const PHRASES: readonly [FaultKind, RegExp][] = [
  ['disk', anyOf('ENOSPC', 'EDQUOT', 'no space left on device', 'disk quota exceeded')],
  [
    'quota',
    anyOf(
      'usage limit (?:reached|exceeded)',
      '(?:hit|reached) your (?:\\w+ )?limit',
      'insufficient[_ ](?:quota|credits|balance)',
      'exceeded your current quota',
      'quota (?:exceeded|exhausted)',
      'exhausted your (?:daily quota|capacity)',
      'credit balance is too low',
      'out of credits',
    ),
  ],
  ['rate-limit', anyOf('rate[ _-]limit[ _](?:exceeded|reached|error)', 'rate[ -]limited', 'too many requests')],
  [
    'login',
    anyOf(
      'not (?:logged|signed) in',
      'please (?:log|sign) ?in',
      'run /login',
      '(?:invalid|incorrect|missing)[ _](?:x-)?api[ _-]key',
      'api key (?:is )?(?:not valid|invalid|missing)',
      'authentication[ _](?:required|failed|error)',
      '401 unauthorized',
      'oauth token (?:has )?(?:expired|been revoked)',
    ),
  ],
];

/** Phrases that can be trusted only in what a client reports as its own error. */
const CLIENT_PHRASES: readonly [FaultKind, RegExp][] = [
  ['login', anyOf('unauthorized', 'missing environment variable')],
  [
    'selection',
    /\bmodel\b.{0,120}\b(?:not (?:be )?(?:found|exist|supported|available))|\b(?:unknown|invalid) model\b/i,
  ],
  [
    'service',
    anyOf(
      'overloaded',
      'high demand',
      'server error',
      'service unavailable',
      'bad gateway',
      'stream disconnected',
      'connection (?:error|refused|reset|failed)',
      '(?:unable to|cannot) connect',
      'fetch failed',
      'request timed out',
      'E(?:CONNREFUSED|CONNRESET|NOTFOUND|TIMEDOUT|AI_AGAIN)',
    ),
  ],
];

const TEST_OUTPUT = /^\s*(?:FAIL|not ok\b|ok\b|[✓✔✗✘✖×●]|at\s|E\s{2})|\bassert|\bexpect|\.(?:test|spec)\.|\btest_/i;

const matching = (table: typeof PHRASES, text: string): FaultKind | undefined =>
  table.find(([, phrase]) => phrase.test(text))?.[0];

/** Reads only a process's last words, and no line from a test runner: the project's own tests may speak of logins. */
export function faultInStderr(lines: readonly string[]): { kind: FaultKind; line: string } | undefined {
  for (const line of lines.slice(-3).reverse()) {
    const kind = TEST_OUTPUT.test(line) ? undefined : matching(PHRASES, line);
    if (kind) return { kind, line };
  }
  return undefined;
}

/** What a client said about its error, beside the message. */
interface Clues {
  kind?: FaultKind;
  /** The HTTP status behind it. */
  status?: number;
  resetsAt?: number;
}

/** What an error means that a client reports as its own. The words come first: a spent quota is a 429 too. */
export function errorEnding(agent: string, message: string, clues: Clues = {}): TurnEnding {
  const text = message.slice(0, 4000);
  const status = clues.status ?? Number(/\b(?:status|error|code|HTTP)\b[\s:"(]{1,4}([45]\d\d)\b/i.exec(text)?.[1]);
  const kind = matching(PHRASES, text) ?? clues.kind ?? faultOfStatus(status) ?? matching(CLIENT_PHRASES, text);
  if (kind) return faultEnding(agent, kind, text, clues.resetsAt);
  return { kind: 'failed', message: `${agent} failed: ${oneLine(text, 2000)}` };
}

function faultOfStatus(status: number): FaultKind | undefined {
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'quota';
  if (status === 429) return 'rate-limit';
  return status >= 500 && status < 600 ? 'service' : undefined;
}

const AGAIN = 'then run the same command again.';
const TROUBLES: Record<FaultKind, { what: string; hint: string }> = {
  login: { what: 'is not logged in', hint: `Log in to the agent, ${AGAIN}` },
  quota: { what: 'is out of quota', hint: `Wait for the quota to renew or name another agent with --agent, ${AGAIN}` },
  'rate-limit': { what: 'hit a rate limit', hint: `Wait a little or lower worktree.concurrency, ${AGAIN}` },
  service: { what: 'got no answer from its service', hint: `Wait until the service is back, ${AGAIN}` },
  spawn: { what: 'could not start', hint: 'Check that its command runs by itself; `roundfix doctor` tests it.' },
  disk: { what: 'ran out of disk space', hint: `Free some space (\`roundfix gc\` reclaims ours), ${AGAIN}` },
  selection: {
    what: 'refused the selection',
    hint: 'Name a model and an effort that it offers; `roundfix profiles validate` tests those in your config.',
  },
};

/** `said` is the agent's own account of the trouble. */
export function faultEnding(agent: string, kind: FaultKind, said: string, resetsAt?: number): FaultEnding {
  const login = kind === 'login' ? BUILT_IN_AGENTS.get(agent)?.login : undefined;
  const isLimit = kind === 'quota' || kind === 'rate-limit';
  const fault = {
    kind,
    message: `${agent} ${TROUBLES[kind].what}: ${oneLine(said, 600)}`,
    hint: login ? `${login}, ${AGAIN}` : TROUBLES[kind].hint,
    resetsAt: isLimit ? (resetsAt ?? resetTime(said, Date.now())) : undefined,
  };
  return { kind: 'fault', fault };
}
