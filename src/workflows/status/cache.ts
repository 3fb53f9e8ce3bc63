import { statSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../package.json';
import { listRunIds, runFiles } from '../../journal/run-folder.ts';
import { toRoundfixError } from '../../system/errors.ts';
import { readIfExists, writeAtomic } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { Digest } from './digest.ts';

/** Raise the number when a Digest changes its shape. */
const FORMAT = `${version}/2`;

/** Answers that cannot change, each under a key that names all that it depends on. It can be deleted at any time. */
export class StatusCache {
  private readonly file: string;
  private readonly stored: Record<string, unknown>;
  /** Only what was asked for is kept, so the file shrinks with the history. */
  private readonly used: Record<string, unknown> = {};
  private hasNews = false;

  constructor(stateDir: string) {
    this.file = join(stateDir, 'status-cache.json');
    this.stored = readEntries(this.file);
  }

  get<T>(key: string): T | undefined {
    this.used[key] ??= this.stored[key];
    return this.used[key] as T | undefined;
  }

  set<T>(key: string, value: T): T {
    this.used[key] = value;
    this.hasNews = true;
    return value;
  }

  save(): void {
    try {
      if (this.hasNews) writeAtomic(this.file, JSON.stringify({ format: FORMAT, entries: this.used }));
    } catch {
      // A full or read-only disk only makes the next `status` slower.
    }
  }
}

function readEntries(file: string): Record<string, unknown> {
  try {
    const { format, entries } = JSON.parse(readIfExists(file) ?? '');
    return format === FORMAT ? (entries ?? {}) : {};
  } catch {
    return {};
  }
}

/** Every Run, oldest first. A journal only grows, so one that has ended is read again only when its size changes. */
export async function readDigests(stateDir: string, cache: StatusCache, { env, note }: Invocation): Promise<Digest[]> {
  const digests: Digest[] = [];
  for (const id of listRunIds(stateDir)) {
    try {
      const key = `${id} ${statSync(runFiles(stateDir, id).journal, { throwIfNoEntry: false })?.size}`;
      const known = cache.get<Digest>(key);
      const read = known ? undefined : (await import('./digest.ts')).digestRun(stateDir, id, env);
      const digest = known ?? (read?.isFinal ? cache.set(key, read) : read);
      if (digest) digests.push(digest);
    } catch (thrown) {
      note(`warning: ${id} is left out: ${toRoundfixError(thrown).located}`);
    }
  }
  return digests;
}
