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

/** The branches on the remote whose names start with `prefix`. */
export async function remoteBranches(
  place: GitPlace,
  remote: string,
  prefix: string,
  signal?: AbortSignal,
): Promise<string[]> {
  const { text } = await git(place, ['ls-remote', '--heads', '--', remote, `refs/heads/${prefix}*`], {
    supervision: 'family',
    signal,
  });
  return text.split('\n').flatMap((line) => line.split('\trefs/heads/')[1] ?? []);
}

/** The remote's default branch, as it says right now. One whose HEAD leads nowhere is taken to mean main or master. */
export async function remoteHead(place: GitPlace, remote: string, signal?: AbortSignal): Promise<string | undefined> {
  const args = ['ls-remote', '--symref', '--', remote, 'HEAD', 'refs/heads/main', 'refs/heads/master'];
  const { text } = await git(place, args, { supervision: 'family', signal });
  return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(text)?.[1] ?? /\trefs\/heads\/(main|master)$/m.exec(text)?.[1];
}
