import { RoundfixError } from '../system/errors.ts';
import { type GitPlace, git } from './git.ts';

export interface NewCommit {
  tree: string;
  parent: string | undefined;
  message: string;
  sign: boolean;
}

/** A commit by the user, on no branch yet. */
export async function commitTree(place: GitPlace, { tree, parent, message, sign }: NewCommit): Promise<string> {
  const args = ['commit-tree', ...(sign ? ['-S'] : []), ...(parent ? ['-p', parent] : []), tree];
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
