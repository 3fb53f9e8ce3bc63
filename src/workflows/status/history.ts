import { statSync } from 'node:fs';
import { listRunIds, runFiles } from '../../journal/run-folder.ts';
import { toRoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { StatusCache } from './cache.ts';
import type { Digest } from './digest.ts';
import type { StatusItem } from './item.ts';

/** Among this many of the newest Runs, a job comes back to the list if its merge is undone. */
const RECENT = 100;
const CLOSED = 'closed';

interface Known {
  digest: Digest;
  /** That of its journal. */
  size: number | undefined;
}

/** Every Run that may still matter, oldest first. */
export async function readDigests(stateDir: string, cache: StatusCache, { env, note }: Invocation): Promise<Digest[]> {
  const closed = new Set(cache.get<string[]>(CLOSED));
  const sizeOf = (id: string): Known['size'] =>
    statSync(runFiles(stateDir, id).journal, { throwIfNoEntry: false })?.size;
  const digests: Digest[] = [];
  for (const id of listRunIds(stateDir).filter((each) => !closed.has(each))) {
    try {
      const known = cache.get<Known>(id);
      // A journal only grows, and `reconcile` gives a new ending only to a Run that did not end Clean.
      if (known && (known.digest.ended?.outcome === 'Clean' || known.size === sizeOf(id))) {
        digests.push(known.digest);
        continue;
      }
      const size = sizeOf(id);
      const digest = (await import('./digest.ts')).digestRun(stateDir, id, env);
      if (digest?.isFinal) cache.set<Known>(id, { digest, size });
      if (digest) digests.push(digest);
    } catch (thrown) {
      note(`warning: ${id} is left out: ${toRoundfixError(thrown).located}`);
    }
  }
  return digests;
}

/**
 * Stops reading old Runs that no later one can build on: each `verify`, and jobs that no `open` item is about, since a job
 * is only ever taken up from the list. So the cost of `status` follows what is waiting, and not the whole history.
 */
export function closeOldRuns(cache: StatusCache, digests: readonly Digest[], open: readonly StatusItem[]): void {
  if (digests.length <= RECENT) return;
  const kept = new Set([...open.flatMap(({ runs }) => runs), ...digests.slice(-RECENT)].map(({ scope }) => scope));
  const isOver = ({ ended, kind, scope }: Digest): boolean =>
    ended !== undefined && (kind === 'verify' || (kind === 'do' && !kept.has(scope)));
  const ids = digests.slice(0, -RECENT).flatMap((digest) => (isOver(digest) ? digest.id : []));
  if (ids.length === 0) return;
  for (const id of ids) cache.drop(id);
  cache.set(CLOSED, [...(cache.get<string[]>(CLOSED) ?? []), ...ids]);
}
