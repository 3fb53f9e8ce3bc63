import { RoundfixError } from '../system/errors.ts';
import { type GitPlace, git } from './git.ts';

export interface NewCommit {
  tree: string;
  parent: string | undefined;
  /** The second parent of a merge. */
  merged?: string;
  message: string;
  sign: boolean;
}

/** A commit by the user, on no branch yet. */
export async function commitTree(place: GitPlace, commit: NewCommit): Promise<string> {
  const { tree, parent, merged, message, sign } = commit;
  const parents = [parent, merged].flatMap((id) => (id ? ['-p', id] : []));
  const args = ['commit-tree', ...(sign ? ['-S'] : []), ...parents, tree];
  return (await git(place, args, { input: message })).text;
}

export async function signsCommits(place: GitPlace): Promise<boolean> {
  return (await git(place, ['config', '--type=bool', 'commit.gpgSign'], { expect: [0, 1] })).text === 'true';
}

export async function assertIdentity(place: GitPlace): Promise<void> {
  const asked = ['GIT_AUTHOR_IDENT', 'GIT_COMMITTER_IDENT'].map((name) => git(place, ['var', name], { expect: 'any' }));
  if ((await Promise.all(asked)).every(({ code }) => code === 0)) return;
  throw new RoundfixError('preflight', 'git does not know who you are, so nothing could be committed', {
    hint: 'Run `git config --global user.name "<name>"` and `git config --global user.email "<address>"`.',
  });
}
