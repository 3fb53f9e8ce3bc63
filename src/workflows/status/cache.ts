import { join } from 'node:path';
import { version } from '../../../package.json';
import { readIfExists, writeAtomic } from '../../system/files.ts';

/** Raise the number when a journal would be digested differently. */
const FORMAT = `${version}/5`;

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

  drop(key: string): void {
    delete this.used[key];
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
