import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { git, NO_HOOKS } from '../git.ts';
import type { Repository } from '../repository.ts';
import { toRaw } from '../trees.ts';
import { lookAt } from './files.ts';
import { writeCheckout } from './write.ts';

/** Sets the checkout's index entries, or its files, to what `commit` has at those paths. All else is left alone. */
export async function restorePaths(
  repository: Repository,
  commit: string,
  paths: readonly string[],
  where: 'staged' | 'worktree',
): Promise<void> {
  if (paths.length === 0) return;
  const { root } = repository;
  await writeCheckout({ root, repository }, async (draft) => {
    const files = paths.map(toRaw).map((path) => ({ path, found: lookAt(root, path) }));
    const indexed = await draft.withIndex(repository);
    const args = ['restore', `--source=${commit}`, '--staged', '--pathspec-from-file=-', '--pathspec-file-nul'];
    await git(indexed, args, { input: paths.join('\0'), env: { GIT_LITERAL_PATHSPECS: '1' }, config: NO_HOOKS });
    if (where === 'staged') return { files: [], index: async () => {} };
    await draft.stageFromIndex(indexed, paths.map(toRaw));
    return { files };
  });
}

export async function replaceFile(repository: Repository, path: string, content: string | Uint8Array): Promise<void> {
  const { root } = repository;
  const found = lookAt(root, toRaw(path));
  await writeCheckout({ root, repository }, async ({ staged }) => {
    mkdirSync(dirname(join(staged, path)), { recursive: true });
    writeFileSync(join(staged, path), content);
    return { files: [{ path: toRaw(path), found }] };
  });
}
