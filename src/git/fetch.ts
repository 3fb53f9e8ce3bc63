import { resolveCommit } from './commits.ts';
import { type GitPlace, git, gitError } from './git.ts';
import type { Repository } from './repository.ts';

export interface RemoteBranch {
  remote: string;
  branch: string;
}

/** The commit that a branch is at on the remote right now; undefined where there is no such branch. */
export async function remoteTip(
  place: GitPlace,
  { remote, branch }: RemoteBranch,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const { text } = await git(place, ['ls-remote', '--', remote, ref], { supervision: 'family', signal });
  const rows = text.split('\n').map((line) => line.split('\t'));
  return rows.find(([, name]) => name === ref)?.[0];
}

/**
 * As `remoteTip`, and brings that commit here. No ref moves, so the user's own `push --force-with-lease`
 * still protects what they have not seen.
 */
export async function fetchBranch(
  repository: Repository,
  source: RemoteBranch,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  const args = ['fetch', ...flags, '--refmap=', '--', source.remote, `refs/heads/${source.branch}`];
  for (let tries = 0; tries < 3; tries++) {
    const tip = await remoteTip(repository, source, signal);
    if (tip === undefined || (await resolveCommit(repository.objects, tip))) return tip;
    await git(repository, args, { supervision: 'family', signal });
    if (await resolveCommit(repository.objects, tip)) return tip;
  }
  throw gitError(args, `${source.remote}/${source.branch} keeps being rewritten`);
}
