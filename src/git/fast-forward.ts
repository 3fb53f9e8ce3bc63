import { currentBranch } from './branches.ts';
import { git, NO_HOOKS } from './git.ts';
import type { Repository } from './repository.ts';

export type FastForward = { kind: 'done' } | { kind: 'refused'; message: string };

/** Moves a branch forward, and the checkout's files with it where it is checked out here. It overwrites nothing. */
export async function fastForward(repository: Repository, branch: string, commit: string): Promise<FastForward> {
  const args =
    (await currentBranch(repository)) === branch
      ? ['merge', '--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures', commit]
      : [
          'fetch',
          '--no-tags',
          '--no-write-fetch-head',
          '--no-recurse-submodules',
          '.',
          `${commit}:refs/heads/${branch}`,
        ];
  const config = { ...NO_HOOKS, 'maintenance.auto': 'false', [`branch.${branch}.mergeOptions`]: '' };
  const { code, stderr } = await git(repository, args, { config, expect: 'any', supervision: 'atomic' });
  return code === 0 ? { kind: 'done' } : { kind: 'refused', message: stderr };
}
