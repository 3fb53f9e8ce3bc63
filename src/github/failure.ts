import { RoundfixError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';

type Fault =
  | 'bad-token'
  | 'forbidden'
  /** There is no such thing, or this server has no such route. */
  | 'not-found'
  /** Nothing was done, and the same request may be sent again later. */
  | 'rate-limited'
  /** No answer, or a server error. A write may or may not have happened. */
  | 'unavailable'
  /** GitHub understood, and said no. */
  | 'refused';

/** What a request is for, in the words of an error message. */
export interface Purpose {
  /** Completes "could not …". */
  to: string;
  /** The token permission that it takes. */
  needs: string;
}

export interface GraphqlError {
  type?: string;
  code?: string;
  message?: string;
}

/** An answer that was not the one asked for. Without an answer at all, `status` is missing. */
export interface BadAnswer {
  status?: number;
  message: string;
  headers?: Record<string, string | number | undefined>;
  errors?: readonly GraphqlError[];
}

export class GitHubError extends RoundfixError {
  readonly fault: Fault;

  constructor(
    purpose: Purpose,
    readonly answer: BadAnswer,
  ) {
    const fault = classify(answer);
    const status = answer.status === undefined || answer.status === 200 ? '' : ` (HTTP ${answer.status})`;
    const cause = fault === 'forbidden' ? `; the token needs the permission ${purpose.needs}` : '';
    const message = `could not ${purpose.to}: ${LEADS[fault]}${oneLine(answer.message, 300)}${status}${cause}`;
    super('infrastructure', message, { hint: hintFor(fault, purpose, answer) });
    this.fault = fault;
  }
}

export function hasFault(error: unknown, ...faults: Fault[]): error is GitHubError {
  return error instanceof GitHubError && faults.includes(error.fault);
}

/** A `catch` handler that gives the error to `fallback` if it has one of these faults, or any of GitHub's if none is named. */
export function onFault<T>(fallback: (error: GitHubError) => T, ...faults: Fault[]): (error: unknown) => T {
  return (error) => {
    if (error instanceof GitHubError && (faults.length === 0 || faults.includes(error.fault))) return fallback(error);
    throw error;
  };
}

/** How long GitHub asks us to keep away; undefined where a spent quota comes with no time. */
export function rateLimitWait({ headers = {}, message, status }: BadAnswer, tries: number): number | undefined {
  const retryAfter = Number(headers['retry-after']);
  if (Number.isFinite(retryAfter)) return retryAfter * 1000;
  const reset = Number(headers['x-ratelimit-reset']);
  if (String(headers['x-ratelimit-remaining']) === '0' && Number.isFinite(reset)) {
    return Math.max(reset * 1000 - Date.now(), 0) + 250 * tries;
  }
  return status === 429 || /secondary|abuse|too quickly/i.test(message) ? 60_000 * tries : undefined;
}

const LEADS: Record<Fault, string> = {
  'bad-token': 'GitHub rejected the token: ',
  'rate-limited': "GitHub's rate limit was reached: ",
  unavailable: 'GitHub did not answer properly: ',
  forbidden: '',
  'not-found': '',
  refused: '',
};

function classify({ status, message, headers = {}, errors = [] }: BadAnswer): Fault {
  const types = errors.flatMap(({ type, code }) => [type, code]).join(' ');
  const throttled =
    /rate limit|abuse detection|too quickly/i.test(message) ||
    (status === 403 && ('retry-after' in headers || String(headers['x-ratelimit-remaining']) === '0'));
  if (status === 410 || status === 501) return 'not-found';
  if (status === undefined || status >= 500) return 'unavailable';
  if (status === 429 || throttled || /RATE_LIMIT/i.test(types)) return 'rate-limited';
  if (status === 401) return 'bad-token';
  if (status === 403 || /FORBIDDEN|INSUFFICIENT_SCOPES/.test(types)) return 'forbidden';
  if (status === 404 || types.includes('NOT_FOUND')) return 'not-found';
  if (/not accessible by/i.test(message)) return 'forbidden';
  const broke = /INTERNAL|SERVICE_UNAVAILABLE/.test(types) || /something went wrong|timeout|timed out/i.test(message);
  return status === 200 && broke ? 'unavailable' : 'refused';
}

function hintFor(fault: Fault, { needs }: Purpose, answer: BadAnswer): string {
  const wait = rateLimitWait(answer, 1);
  const when = wait === undefined ? 'later' : `after ${new Date(Date.now() + Math.min(wait, 864e5)).toISOString()}`;
  return {
    'bad-token': 'Set GH_TOKEN to a valid token, or log in with `gh auth login`.',
    forbidden: `Give the token ${needs}, then run the same command again.`,
    'not-found': 'Check the number and the repository, and that the token can see them.',
    'rate-limited': `Run the same command again ${when}.`,
    unavailable: 'Check the network, HTTPS_PROXY and GITHUB_API_URL, then run the same command again.',
    refused: 'Mend what GitHub reports, then run the same command again.',
  }[fault];
}
