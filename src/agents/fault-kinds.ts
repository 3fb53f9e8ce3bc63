// What kind of trouble an error is. Its HTTP status decides first, and its wording second.
import type { FaultKind } from './session.ts';

const anyOf = (...phrases: string[]): RegExp => new RegExp(`\\b(?:${phrases.join('|')})\\b`, 'i');

const SPENT_BALANCE = [
  'insufficient[_ ](?:quota|credits?|balance|funds)',
  'exceeded your current quota',
  'check your plan and billing',
  'credit balance is too low',
  'out of (?:\\w+ ){0,2}credits',
  '(?:spend(?:ing)?|billing|monthly(?: \\w+)?) (?:hard )?(?:limit|cap)',
  'payment required',
];

const BALANCE = anyOf(...SPENT_BALANCE);
const QUOTA = anyOf(
  ...SPENT_BALANCE,
  '(?:usage|session|daily|weekly|\\w+-hour) limit (?:has been |was |is )?(?:reached|exceeded)',
  '(?:hit|reached|exceeded) your (?!rate )(?:[\\w-]+ ){0,3}limit',
  'quota (?:has been |was |is )?(?:exceeded|exhausted|reached)',
  'exhausted your (?:daily quota|capacity)',
  'out of (?:extra )?usage',
);

/** Phrases that mean the same wherever they are printed. The first match wins. */
const PHRASES: readonly [FaultKind, RegExp][] = [
  ['disk', anyOf('ENOSPC', 'EDQUOT', 'no space left on device', 'disk quota exceeded')],
  [
    'context',
    anyOf(
      '(?:prompt|input|conversation) (?:is )?too long',
      'context[ _](?:window|length|limit)[ _](?:is |was |has been )?(?:exceeded|full|reached)',
      'maximum context length',
      "(?:exceed(?:s|ed)?|ran out of room in|reached) (?:the |its )?(?:model's )?context (?:window|length|limit)",
      'input token count.{0,40} exceeds',
    ),
  ],
  ['quota', QUOTA],
  [
    'rate-limit',
    anyOf(
      'rate[ _-]limit[ _](?:exceeded|reached|error)',
      '(?:hit|reached|exceeded) (?:a|the|your) rate limit',
      'rate[ -]limited',
      'too many requests',
    ),
  ],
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
      '(?:oauth|access|refresh) token (?:has |was )?(?:expired|been revoked|could not be refreshed)',
    ),
  ],
  [
    'service',
    anyOf(
      'overloaded(?:_error)?',
      'at capacity',
      'high demand',
      'server error',
      'service (?:is )?(?:temporarily )?unavailable',
      'bad gateway',
      'gateway time-?out',
      'stream disconnected',
      'connection (?:error|refused|reset|failed)',
      '(?:unable to|cannot|could not) (?:connect|resolve host)',
      'network (?:error|is unreachable)',
      'error sending request',
      'socket hang up',
      'fetch failed',
      'request timed out',
      'E(?:CONNREFUSED|CONNRESET|NOTFOUND|TIMEDOUT|AI_AGAIN|NETUNREACH|HOSTUNREACH)',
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
];

const STATED_STATUS = /\b(?:status(?:[ _]?code)?|error|code|HTTP(?:\/[\d.]+)?)\b[\s:="(]{1,4}([45]\d\d)\b/i;
const TEST_OUTPUT = /^\s*(?:FAIL|not ok\b|ok\b|[✓✔✗✘✖×●]|at\s|E\s{2})|\bassert|\bexpect|\.(?:test|spec)\.|\btest_/i;

/** What a client said about its error, beside the message. */
export interface Clues {
  kind?: FaultKind;
  /** The HTTP status behind it. */
  status?: number;
}

/** The kind of an error that a client reports as its own. */
export function kindOfError(text: string, clues: Clues): FaultKind | undefined {
  const status = clues.status ?? statusIn(text) ?? Number(/^[45]\d\d\b/.exec(text)?.[0]);
  return kindOf(text, status, clues.kind) ?? matching(CLIENT_PHRASES, text);
}

/** Reads only a process's last words, and no line from a test runner: the project's own tests may speak of logins. */
export function faultInStderr(lines: readonly string[]): { kind: FaultKind; line: string } | undefined {
  for (const line of lines.slice(-3).reverse()) {
    const kind = TEST_OUTPUT.test(line) ? undefined : kindOf(line, statusIn(line));
    if (kind) return { kind, line };
  }
  return undefined;
}

/** Whether a quota is money that has run out, which no wait of a few hours brings back. */
export function isSpentBalance(text: string, { status = statusIn(text) }: Clues): boolean {
  return status === 402 || BALANCE.test(text);
}

function kindOf(text: string, status: number | undefined, named?: FaultKind): FaultKind | undefined {
  const kind = kindOfStatus(status ?? 0) ?? named ?? matching(PHRASES, text);
  // A spent quota has no status of its own: vendors send it as a 429 or a 403.
  return (kind === 'rate-limit' || status === 403) && QUOTA.test(text) ? 'quota' : kind;
}

function kindOfStatus(status: number): FaultKind | undefined {
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'quota';
  if (status === 413) return 'context';
  if (status === 429) return 'rate-limit';
  return status === 408 || (status >= 500 && status < 600) ? 'service' : undefined;
}

function statusIn(text: string): number | undefined {
  return Number(STATED_STATUS.exec(text)?.[1]) || undefined;
}

function matching(table: typeof PHRASES, text: string): FaultKind | undefined {
  return table.find(([, phrase]) => phrase.test(text))?.[0];
}
