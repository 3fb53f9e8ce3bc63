import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import type { Invocation } from '../system/invocation.ts';
import { GitHubError, type GraphqlError, hasFault, onFault, type Purpose, rateLimitWait } from './failure.ts';
import type { Location } from './location.ts';
import { type HttpResponse, type Request, Transport } from './transport.ts';

interface Write<T> extends Purpose, Pick<Request, 'method' | 'body'> {
  path: string;
  /** After a lost answer, looks for what the write would have made. Left out only where a repeat is harmless. */
  findResult?(): Promise<T | undefined>;
}

const RETRY_DELAYS_MS = [200, 800, 2400];
const LONGEST_WAIT_MS = 5 * 60_000;
const WRITES_PER_MINUTE = 80;
/** Fields that an older Enterprise Server lacks, and what to ask for instead. */
const STAND_INS = new Map([
  ['fullDatabaseId', 'fullDatabaseId: databaseId'],
  ['subjectType', ''],
  ['mergeStateStatus', ''],
  ['isMergeQueueEnabled', ''],
  ['isInMergeQueue', ''],
]);

/** One repository's REST and GraphQL API. Reads are retried; a write is repeated only once it is known to be missing. */
export class GitHubApi {
  private readonly transport: Transport;
  private readonly writing = new Mutex();
  private readonly writeTimes: number[] = [];
  private readonly lackedFields = new Set<string>();
  private readonly gaps = new Set<string>();

  constructor(
    readonly location: Location,
    private readonly token: string,
    private readonly invocation: Pick<Invocation, 'env' | 'signal' | 'note'>,
  ) {
    this.transport = new Transport(token, invocation.env, invocation.signal);
  }

  /** `owner/name`. */
  get repository(): string {
    return `${this.location.owner}/${this.location.repo}`;
  }

  /** The same host and token, for another `owner/name`. */
  forRepository(repository: string): GitHubApi {
    const [owner = '', repo = ''] = repository.split('/');
    return new GitHubApi({ ...this.location, owner, repo }, this.token, this.invocation);
  }

  /** Like every path here, `path` is relative to the repository's own. */
  async get<T>(purpose: Purpose, path: string, query?: Request['query']): Promise<T> {
    return (await this.read(purpose, path, { query })).data as T;
  }

  /** Every page of a list. `key` names the list where the route wraps it in an object. */
  async list<T>(purpose: Purpose, path: string, key?: string, query?: Request['query']): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page++) {
      const { data, headers } = await this.read(purpose, path, { query: { ...query, per_page: 100, page } });
      const listed = key === undefined ? data : (data as Record<string, unknown>)[key];
      if (!Array.isArray(listed)) throw new GitHubError(purpose, { message: 'the answer holds no list' });
      items.push(...listed);
      if (!String(headers.link).includes('rel="next"')) return items;
    }
  }

  /** The last `length` characters of a text. */
  async tail(purpose: Purpose, path: string, length: number): Promise<string> {
    return String((await this.read(purpose, path, { tail: length })).data);
  }

  /** For queries, and for mutations that can safely happen twice. Partial data is an error. */
  graphql<T>(purpose: Purpose, document: string, variables: object): Promise<T> {
    const send = async (): Promise<T> => {
      const query = this.fitted(document);
      const request = { method: 'POST', url: this.location.graphqlUrl, body: { query, variables } } as const;
      const { data: body, headers } = await this.transport.send(purpose, request);
      const { data, errors } = body as { data?: T; errors?: GraphqlError[] | null };
      if (data && !errors?.length) return data;
      const message = [...new Set(errors?.map((error) => error.message))].join('; ') || 'the answer holds no data';
      for (const [, field = ''] of message.matchAll(/field ["'](\w+)["']/gi)) {
        if (STAND_INS.has(field)) this.lackedFields.add(field);
      }
      if (this.fitted(document) !== query) return send();
      throw new GitHubError(purpose, { status: 200, message, headers, errors: errors ?? [] });
    };
    return this.persist(send);
  }

  /** A query whose `$owner` and `$repo` are this repository. */
  query<T>(purpose: Purpose, document: string, variables: object = {}): Promise<T> {
    const { owner, repo } = this.location;
    return this.graphql(purpose, document, { owner, repo, ...variables });
  }

  /** A `catch` handler for a read that the work can do without. If the server does not offer it, that is said once. */
  doWithout<T>(fallback: T, consequence: string): (error: unknown) => T {
    return onFault(({ message }) => {
      if (!this.gaps.has(consequence)) this.invocation.note(`warning: ${message}; ${consequence}`);
      this.gaps.add(consequence);
      return fallback;
    }, 'not-found');
  }

  write<T>({ method, path, body, findResult, ...purpose }: Write<T>): Promise<T> {
    const send = async (): Promise<T> => {
      await this.keepPace();
      return (await this.transport.send(purpose, { method, url: this.url(path), body })).data as T;
    };
    return this.writing.runExclusive(() => this.persist(send, findResult));
  }

  private fitted(document: string): string {
    return document.replace(/\w+/g, (word) => (this.lackedFields.has(word) ? (STAND_INS.get(word) ?? '') : word));
  }

  private url(path: string): string {
    return `${this.location.restUrl}/repos/${this.repository}${path}`;
  }

  private read(purpose: Purpose, path: string, rest: Pick<Request, 'query' | 'tail'>): Promise<HttpResponse> {
    return this.persist(() => this.transport.send(purpose, { method: 'GET', url: this.url(path), ...rest }));
  }

  private async persist<T>(send: () => Promise<T>, findResult?: () => Promise<T | undefined>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await send();
      } catch (error) {
        if (!hasFault(error, 'unavailable', 'rate-limited')) throw error;
        const delay = RETRY_DELAYS_MS[tries - 1];
        if (error.fault === 'rate-limited') {
          const wait = rateLimitWait(error.answer, tries);
          if (delay === undefined || wait === undefined || wait > LONGEST_WAIT_MS) throw error;
          await this.waitForQuota(wait);
          continue;
        }
        await sleep(delay ?? 0, undefined, { signal: this.invocation.signal });
        const result = await findResult?.();
        if (result !== undefined) return result;
        if (delay === undefined) throw error;
      }
    }
  }

  private async keepPace(): Promise<void> {
    const wait = (this.writeTimes.at(-WRITES_PER_MINUTE) ?? 0) + 60_000 - Date.now();
    if (wait > 0) await this.waitForQuota(wait);
    this.writeTimes.push(Date.now());
  }

  private async waitForQuota(ms: number): Promise<void> {
    if (ms >= 1000) this.invocation.note(`Waiting ${Math.round(ms / 1000)}s for GitHub's rate limit.`);
    await sleep(ms, undefined, { signal: this.invocation.signal });
  }
}
