// What kind of trouble an error is. Its HTTP status decides first, and its wording second.
import { resetTime } from './reset-time.ts';
import type { FaultKind } from './session.ts';

const anyOf = (...phrases: string[]): RegExp => new RegExp(`\\b(?:${phrases.join('|')})\\b`, 'i');

const RUN_OUT = '(?:has been |was |is )?(?:reached|exceeded|exhausted|hit|used up)';
const SPENT_BALANCE = [
  'insufficient (?:quota|credits?|balance|funds)',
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
  `(?:(?:usage|session|daily|weekly|\\w+-hour) limits?|quota|allowance) ${RUN_OUT}`,
  '(?:hit|reached|exceeded|used up) your (?!rate )(?:[\\w-]+ ){0,3}(?:limits?|quota|allowance)',
  'your (?:limit|quota) will reset',
  '(?:no|out of) quota',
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
      `context (?:window|length|limit|size) (?:${RUN_OUT}|(?:is )?full)`,
      'maximum context length',
      'request (?:is )?too large',
      "(?:exceed(?:s|ed)?|ran out of room in|reached) (?:the |its )?(?:model's |available )?context (?:window|length|limit|size)",
      '(?:input|prompt) token count.{0,40} exceeds',
    ),
  ],
  ['quota', QUOTA],
  [
    'rate-limit',
    anyOf(
      `rate[ -]limit (?:${RUN_OUT}|error)`,
      `resource ${RUN_OUT}`,
      'throttling (?:exception|error)',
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
      '(?:invalid|incorrect|missing) (?:x-)?api[ -]key',
      'api key (?:is )?(?:not valid|invalid|missing)',
      'authentication (?:required|failed|error)',
      '401 unauthorized',
      '(?:oauth|access|refresh) token (?:has |was )?(?:expired|been revoked|could not be refreshed)',
    ),
  ],
  [
    'service',
    anyOf(
      'overloaded',
      'at capacity',
      'high demand',
      'server error',
      'service (?:is )?(?:temporarily )?unavailable',
      'bad gateway',
      'gateway time-?out',
      '(?:connection|stream|socket|upstream connect) (?:was )?(?:error|refused|reset|failed|closed|lost|disconnected)',
      '(?:request|connection|connect|read|stream|idle|handshake|api|i/o) time(?:d out|-?out)',
      "(?:unable to|failed to|cannot|could not|couldn't) (?:connect|resolve host)",
      'failure in name resolution',
      'API error: terminated',
      'network (?:error|is unreachable)',
      'error sending request',
      'socket hang up',
      'fetch failed',
      'E(?:CONNREFUSED|CONNRESET|NOTFOUND|TIMEDOUT|AI AGAIN|NETUNREACH|HOSTUNREACH)',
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
const LEADING_STATUS = /^([45]\d\d) (?:\{|[A-Z]{4})/;
/** What follows an uncaught error: its stack, its fields, and the runtime's signature. */
const BELOW_AN_ERROR = /^\s+at\s|^\s+(?:"[\w-]+"|'[\w-]+'|\w+): |^\s*[\]}],?$|^Node\.js v\d/;
const TEST_OUTPUT = /^\s*(?:FAIL|not ok\b|ok\b|[✓✔✗✘✖×●]|at\s|E\s{2})|\bassert|\bexpect|\.(?:test|spec)\.|\btest_/i;

/** What a client said about its error, beside the message. */
export interface Clues {
  kind?: FaultKind;
  /** The HTTP status behind it. */
  status?: number;
}

/** The kind of an error that a client reports as its own. */
export function kindOfError(text: string, clues: Clues): FaultKind | undefined {
  return kindOf(text, statusOfError(text, clues), clues.kind) ?? matching(CLIENT_PHRASES, text);
}

/** Reads only a process's last words, and no line from a test runner: the project's own tests may speak of logins. */
export function faultInStderr(lines: readonly string[]): { kind: FaultKind; line: string } | undefined {
  const statements: string[] = [];
  for (const line of lines) {
    if (!BELOW_AN_ERROR.test(line)) statements.push(line);
    else if (!TEST_OUTPUT.test(line)) statements.push(`${statements.pop() ?? ''} ${line.trim()}`.trim());
  }
  for (const line of statements.slice(-3).reverse()) {
    const kind = TEST_OUTPUT.test(line) ? undefined : kindOf(line, statusIn(line));
    if (kind) return { kind, line };
  }
  return undefined;
}

/** A wrapped `claude -p` prints its error where its answer would be. Only what no answer would end in is read as one. */
export function faultInStdout(line: string): { kind: FaultKind; line: string } | undefined {
  const kind = kindOf(line, statusIn(line));
  const isOwnError = line.startsWith('API Error: ') || (kind === 'quota' && resetTime(line, Date.now()) !== undefined);
  return kind && isOwnError ? { kind, line } : undefined;
}

/** Whether a quota is money that has run out, which no wait of a few hours brings back. */
export function isSpentBalance(text: string, clues: Clues): boolean {
  return statusOfError(text, clues) === 402 || BALANCE.test(inWords(text));
}

function kindOf(text: string, status: number | undefined, named?: FaultKind): FaultKind | undefined {
  const worded = matching(PHRASES, text);
  const kind = kindOfStatus(status ?? 0) ?? named ?? worded;
  // A spent quota has no status of its own: vendors send it as a 429 or a 403, and some send a rate limit as a 403 too.
  if ((kind === 'rate-limit' || status === 403) && QUOTA.test(inWords(text))) return 'quota';
  // A request above a limit per minute comes as a 429, and a full context may come as a 500. No wait mends either.
  if (worded === 'context' && (kind === 'rate-limit' || kind === 'service')) return worded;
  return status === 403 && worded === 'rate-limit' ? worded : kind;
}

function kindOfStatus(status: number): FaultKind | undefined {
  if (status === 401 || status === 403) return 'login';
  if (status === 402) return 'quota';
  if (status === 413) return 'context';
  if (status === 429) return 'rate-limit';
  return status === 408 || (status >= 500 && status < 600) ? 'service' : undefined;
}

/** In what a client reports as its own error, a leading number is a status too. */
function statusOfError(text: string, { status }: Clues): number | undefined {
  return status ?? statusIn(text) ?? (Number(/^[45]\d\d\b/.exec(text)?.[0]) || undefined);
}

function statusIn(text: string): number | undefined {
  return Number((STATED_STATUS.exec(text) ?? LEADING_STATUS.exec(text))?.[1]) || undefined;
}

function matching(table: typeof PHRASES, text: string): FaultKind | undefined {
  const words = inWords(text);
  return table.find(([, phrase]) => phrase.test(words))?.[0];
}

/** Libraries name their errors `RateLimitError` or `RESOURCE_EXHAUSTED`, which say the same as the words do. */
function inWords(text: string): string {
  return text
    .replaceAll('_', ' ')
    .replace(/\b[A-Z]\w{0,60}(?:Error|Exception)\b/g, (name) => name.replace(/\B(?=[A-Z][a-z])/g, ' '));
}
