import { Octokit } from '@octokit/core';
import type { Environment } from '../system/process.ts';
import { type BadAnswer, GitHubError, type Purpose } from './failure.ts';
import { proxiedFetch } from './proxy.ts';

export interface Request {
  method: 'GET' | 'POST' | 'PATCH' | 'PUT';
  url: string;
  query?: Record<string, string | number>;
  body?: object;
  /** The answer is plain text of any length, of which only this many characters are kept, from the end. */
  tail?: number;
}

export interface HttpResponse {
  data: unknown;
  headers: NonNullable<BadAnswer['headers']>;
}

const REQUEST_TIMEOUT_MS = 60_000;

/** Sends one request, once. Anything but a whole, good answer is a GitHubError. */
export class Transport {
  private readonly octokit: Octokit;
  /** Asking again with an ETag costs no quota, which is what makes polling cheap. */
  private readonly tagged = new Map<string, HttpResponse>();

  constructor(
    token: string,
    env: Environment,
    private readonly signal: AbortSignal,
  ) {
    this.octokit = new Octokit({ auth: token, userAgent: 'roundfix', request: { fetch: proxiedFetch(env) } });
  }

  async send(purpose: Purpose, { method, url, query, body, tail }: Request): Promise<HttpResponse> {
    const key = JSON.stringify([url, query]);
    const known = method === 'GET' ? this.tagged.get(key) : undefined;
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(REQUEST_TIMEOUT_MS)]);
    try {
      const { data, headers } = await this.octokit.request({
        method,
        url,
        ...query,
        ...(body && { data: body }),
        headers: known ? { 'if-none-match': String(known.headers.etag) } : {},
        request: { signal, parseSuccessResponseBody: tail === undefined },
      });
      if (tail !== undefined) return { data: await readTail(data, tail), headers };
      if (method !== 'GET' && String(headers['content-length']) === '0') return { data: {}, headers };
      if (typeof data !== 'object' || data === null) throw new Error('the answer is cut short, or is not JSON');
      if (method === 'GET' && headers.etag) this.tagged.set(key, { data, headers });
      return { data, headers };
    } catch (error) {
      this.signal.throwIfAborted();
      const answer = describe(error);
      if (known && answer.status === 304) return known;
      throw new GitHubError(purpose, answer);
    }
  }
}

function describe(error: unknown): BadAnswer {
  const { message, response } = error as Error & { response?: Pick<BadAnswer, 'status' | 'headers'> };
  return { message: message.replace(/ - https?:\S+$/, ''), status: response?.status, headers: response?.headers };
}

async function readTail(stream: AsyncIterable<Uint8Array> | null, length: number): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of stream ?? []) text = (text + decoder.decode(chunk, { stream: true })).slice(-length);
  return text;
}
