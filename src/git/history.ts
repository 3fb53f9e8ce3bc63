import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../system/files.ts';
import { readCommit, resolveCommit } from './commits.ts';
import { git } from './git.ts';
import type { Ancestry, History } from './history-reader.ts';
import type { Repository } from './repository.ts';

/** isomorphic-git holds whole packs in memory. */
const MAX_PACK_BYTES = 64 * 1024 * 1024;

/** Reads in this process where that is sound, and asks git whatever that reader cannot answer. */
export async function openHistory(repository: Repository): Promise<History> {
  const viaGit = gitHistory(repository);
  if (!suitsInProcessReading(repository.commonDir)) return viaGit;
  const { inProcessHistory } = await import('./history-in-process.ts');
  const direct = inProcessHistory(repository.commonDir);
  return {
    tags: () => direct.tags().catch(viaGit.tags),
    ancestry: (tip) => direct.ancestry(tip).catch(() => viaGit.ancestry(tip)),
    commit: (id) => direct.commit(id).catch(() => viaGit.commit(id)),
  };
}

/** The commits of `ancestry` that `base` does not have, oldest first, with parents before their children. */
export function commitsSince(ancestry: Ancestry, base: string, tip: string): string[] {
  const seen = new Set([base]);
  for (const id of seen) for (const parent of ancestry.get(id) ?? []) seen.add(parent);
  const ordered: string[] = [];
  const path = seen.has(tip) ? [] : [tip];
  for (let id = path.at(-1); id; id = path.at(-1)) {
    seen.add(id);
    const parent = ancestry.get(id)?.find((candidate) => !seen.has(candidate));
    if (parent) path.push(parent);
    else ordered.push(...path.splice(-1));
  }
  return ordered;
}

/** With a reftable it would see no tags, and in a shallow clone it would look past the cut, both without an error. */
function suitsInProcessReading(commonDir: string): boolean {
  const packs = join(commonDir, 'objects', 'pack');
  const sizes = listFolder(packs).map((name) => statSync(join(packs, name), { throwIfNoEntry: false })?.size ?? 0);
  const unusual = ['reftable', 'shallow'].some((name) => existsSync(join(commonDir, name)));
  return !unusual && sizes.reduce((total, size) => total + size, 0) <= MAX_PACK_BYTES;
}

function gitHistory(repository: Repository): History {
  const lines = async (...args: string[]): Promise<string[]> =>
    (await git(repository, args)).text.split('\n').filter(Boolean);
  return {
    async tags() {
      const tags = new Map<string, string>();
      for (const name of await lines('for-each-ref', '--format=%(refname:strip=2)', 'refs/tags')) {
        const commit = await resolveCommit(repository.objects, `refs/tags/${name}`);
        if (commit) tags.set(name, commit);
      }
      return tags;
    },
    async ancestry(tip) {
      const rows = (await lines('rev-list', '--parents', tip, '--')).map((line) => line.split(' '));
      return new Map(rows.map(([id = '', ...parents]) => [id, parents]));
    },
    commit: (id) => readCommit(repository.objects, id),
  };
}
