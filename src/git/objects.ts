import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import { ownToken } from '../system/watchdog.ts';
import { GitBatch } from './batch.ts';
import type { GitPlace } from './git.ts';

export type ObjectType = 'blob' | 'tree' | 'commit' | 'tag';

export interface GitObject {
  id: string;
  type: ObjectType;
  content: Buffer;
}

/** Reads and writes a repository's objects through long-lived git processes, which end with ours. */
export class ObjectStore {
  private readonly reader: GitBatch;
  private readonly writers = new Map<ObjectType, GitBatch>();
  private written = 0;

  constructor(
    private readonly place: GitPlace,
    private readonly commonDir: string,
  ) {
    this.reader = new GitBatch(place, ['cat-file', '--batch-command']);
  }

  /** The object that a revision names, such as `HEAD^{tree}` or `<commit>:<path>`. */
  async read(revision: string): Promise<GitObject | undefined> {
    if (revision.includes('\n')) return undefined;
    const { header, body } = await this.reader.ask(
      `contents ${revision}\n`,
      (line) => (describe(line)?.size ?? -1) + 1,
    );
    const found = describe(header);
    return found && { id: found.id, type: found.type, content: body.subarray(0, -1) };
  }

  /** As `read`, without loading the content. */
  async find(revision: string): Promise<{ id: string; type: ObjectType; size: number } | undefined> {
    return revision.includes('\n') ? undefined : describe((await this.reader.ask(`info ${revision}\n`)).header);
  }

  /** As `read`, for an object that must be there. */
  async get(revision: string): Promise<GitObject> {
    const object = await this.read(revision);
    if (object) return object;
    throw new RoundfixError('infrastructure', `git has no object ${revision}`, { hint: 'Run `git fsck`.' });
  }

  /** Stores `content` exactly as given, with no filters, and returns its id. */
  async write(type: ObjectType, content: string | Uint8Array): Promise<string> {
    const writer =
      this.writers.get(type) ??
      new GitBatch(this.place, ['hash-object', '-w', '-t', type, '--no-filters', '--stdin-paths']);
    this.writers.set(type, writer);
    // Git prunes tmp_ files here by itself, should a crash leave one.
    const path = join(this.commonDir, 'objects', `tmp_roundfix_${ownToken}_${++this.written}`);
    try {
      writeFileSync(path, content);
      return (await writer.ask(`${path}\n`)).header;
    } finally {
      rmSync(path, { force: true });
    }
  }
}

function describe(header: string): { id: string; type: ObjectType; size: number } | undefined {
  const [, id, type, size] = /^([0-9a-f]{40,64}) (blob|tree|commit|tag) (\d+)$/.exec(header) ?? [];
  return id === undefined ? undefined : { id, type: type as ObjectType, size: Number(size) };
}
