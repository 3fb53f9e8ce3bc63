import type { Environment } from './process.ts';

const REDACTED = '[redacted]';
const SECRET_NAME = /token|secret|passw(or)?d|credential|(api|access|private)[_-]?key|_(key|pat)$/i;
const SHORTEST_SECRET = 8;
const TOKENS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|$)/g,
  /\b(?:gh[pousr]_|github_pat_|npm_(?![a-z]+_)|glpat-|xox[a-z]-|sk-|[rs]k_(?:live|test)_|AIza)[\w-]{16,}/g,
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
  redacted = conceal(redacted, []);
  for (const pattern of LABELLED) redacted = redacted.replace(pattern, `$1${REDACTED}`);
  return redacted;
}

/** A value that must not leave the machine, and words for where it came from. */
export interface Secret {
  value: string;
  origin: string;
}

/** Such a variable says where a secret is or how it is used, or holds a key that is meant to be seen. */
const ABOUT_A_SECRET =
  /_(file|path|dir|name|id|url|uri|endpoint|host|user(name)?|type|header|prefix|env|ttl|limit|store|helper|provider)$|public|publishable|tokeniz|tokens$|^GPG_KEY$/i;
const NO_SECRET =
  /^(?:[~.]{0,2}\/[\w.-]+\/|\w+:\/\/|\$[{(A-Z]|<.*>$)|^(?:password|changeme|change[-_]me|undefined|required|disabled|postgres|(.)\1+)$/i;
const WORDS = /^[a-z]+([ _.-][a-z]+)*$/i;

/** The secrets among named values: those that are named like one, and the password in any URL. */
export function secretsAmong(values: Iterable<[string, string | undefined]>, place: string): Secret[] {
  return [...values].flatMap(([name, written = '']) => {
    const isNamed = SECRET_NAME.test(name) || /(^|_)(pass|passphrase|pwd(?<!^pwd)|auth)$/i.test(name);
    // A long name with no password is a token, as Git's hosts take it. Sentry's is meant to be seen.
    const [, password, token] = /^[\w+:]+:\/\/(?:[^\s/:@]*:([^\s/@]+)|([\w-]{24,}))@/.exec(written) ?? [];
    const inUrl = password ?? (/sentry/i.test(name) ? undefined : token);
    const value = inUrl ?? (isNamed && !ABOUT_A_SECRET.test(name) ? written.trim() : '');
    // `SORT_KEY=created_at` is a setting, where `DB_PASSWORD=opensesame` is a secret.
    const isSetting =
      !inUrl &&
      /(?<!api_?|secret_|access_|private_)(key|auth|pat)$/i.test(name) &&
      value.length < 24 &&
      WORDS.test(value);
    return value.length < SHORTEST_SECRET || isSetting || NO_SECRET.test(value)
      ? []
      : { value, origin: `${name} in ${place}` };
  });
}

/** The ways in which a value gets written down: as it is, in JSON, in a URL and in base64. */
export function spellingsOf({ value }: Secret): string[] {
  const base64 = Buffer.from(value).toString('base64').replace(/=+$/, '');
  // Within a longer text, such as `user:password`, it may begin at any of three bytes of a group.
  const inner = [0, 1, 2].flatMap((skip) => {
    const bytes = Buffer.from(value).subarray(skip);
    return bytes.length < 9 ? [] : bytes.subarray(0, bytes.length - (bytes.length % 3)).toString('base64');
  });
  return [...new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), base64, ...inner])];
}

/** `text` without these secrets or a well-known token. Unlike `redactSecrets` it guesses nothing, so code stays whole. */
export function conceal(text: string, secrets: readonly Secret[]): string {
  const spellings = secrets.flatMap(spellingsOf).sort((a, b) => b.length - a.length);
  return [...spellings, ...TOKENS].reduce<string>((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}
