import type { Environment } from './process.ts';

const REDACTED = '[redacted]';
const SECRET_NAME = /token|secret|passw(or)?d|credential|(api|access|private)[_-]?key|_(key|pat)$/i;
const SHORTEST_SECRET = 8;
const TOKENS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|$)/g,
  /\b(?:gh[pousr]_|github_pat_|npm_|glpat-|xox[a-z]-|sk-|[rs]k_(?:live|test)_|AIza)[\w-]{16,}/g,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}/g,
];
/** Each keeps its first group, which says what the secret was for. */
const LABELLED = [
  /(\bauthorization["']?: {0,3}["']?(?:bearer|basic|token) |\bbearer (?=\S{16}))[\w.~+/=-]+/gi,
  /(:\/\/[^\s/:@]{0,100}:)[^\s/@]{1,300}(?=@)/g,
  /((?:token|secret|passw(?:or)?d|(?:api|access|secret|private)[_-]?key)["']? ?[=:] ?["']?)[^\s"']{6,}/gi,
];

/** `text` without what looks like a credential, nor the value of any variable in `env` that is named like one. */
export function redactSecrets(text: string, env: Environment): string {
  let redacted = text;
  for (const [name, value = ''] of Object.entries(env)) {
    if (SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET) redacted = redacted.replaceAll(value, REDACTED);
  }
  for (const pattern of TOKENS) redacted = redacted.replace(pattern, REDACTED);
  for (const pattern of LABELLED) redacted = redacted.replace(pattern, `$1${REDACTED}`);
  return redacted;
}
