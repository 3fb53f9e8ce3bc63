import fs from 'node:fs';
import { listTags, readCommit, resolveRef } from 'isomorphic-git';
import type { Commit } from './commits.ts';
import type { Ancestry, History } from './history-reader.ts';

/** Git walks a longer history much faster. */
const MAX_COMMITS = 2000;

/** History through isomorphic-git, for reading only. `commonDir`, because it misreads a linked worktree's own. */
export function inProcessHistory(commonDir: string): History {
  const place = { fs, gitdir: commonDir, cache: {} };

  async function commit(id: string): Promise<Commit> {
    const found = await readCommit({ ...place, oid: id });
    return { id: found.oid, tree: found.commit.tree, parents: found.commit.parent, message: found.commit.message };
  }

  return {
    commit,
    async tags() {
      const tags = new Map<string, string>();
      for (const name of await listTags(place)) {
        tags.set(name, (await commit(await resolveRef({ ...place, ref: `refs/tags/${name}` }))).id);
      }
      return tags;
    },
    async ancestry(tip) {
      const ancestry: Ancestry = new Map([[tip, []]]);
      for (const id of ancestry.keys()) {
        if (ancestry.size > MAX_COMMITS) throw new Error('this history is too long to read in process');
        const { parents } = await commit(id);
        ancestry.set(id, parents);
        for (const parent of parents) if (!ancestry.has(parent)) ancestry.set(parent, []);
      }
      return ancestry;
    },
  };
}
