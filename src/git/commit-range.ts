import type { Commit } from './commits.ts';
import { type GitPlace, git, splitNul } from './git.ts';

/** The commits that `git log` selects with these arguments, oldest first. */
export async function listCommits(place: GitPlace, selection: readonly string[]): Promise<Commit[]> {
  const args = ['log', '--reverse', '--no-show-signature', '-z', '--format=%H %T %P%n%B', ...selection, '--'];
  return splitNul((await git(place, args)).text).map((entry) => {
    const [header = '', ...message] = entry.split('\n');
    const [id = '', tree = '', ...parents] = header.trim().split(' ');
    return { id, tree, parents, message: message.join('\n') };
  });
}
