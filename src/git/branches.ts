import { type GitPlace, git, NO_HOOKS } from './git.ts';

/** Undefined on a detached HEAD. */
export async function currentBranch(place: GitPlace): Promise<string | undefined> {
  const { text } = await git(place, ['symbolic-ref', '--quiet', 'HEAD'], { expect: [0, 1] });
  return text.startsWith('refs/heads/') ? text.slice('refs/heads/'.length) : undefined;
}

/** The branch that `origin` calls its default, if this clone knows. */
export async function remoteDefaultBranch(place: GitPlace): Promise<string | undefined> {
  const { text } = await git(place, ['symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD'], { expect: [0, 1, 128] });
  return text.replace('refs/remotes/origin/', '') || undefined;
}

export async function isDefaultBranch(place: GitPlace, branch: string): Promise<boolean> {
  if (['main', 'master', 'trunk'].includes(branch) || branch === (await remoteDefaultBranch(place))) return true;
  return branch === (await git(place, ['config', 'init.defaultBranch'], { expect: [0, 1] })).text;
}

export async function isBranchName(place: GitPlace, name: string): Promise<boolean> {
  if (name.startsWith('-') || name === 'HEAD') return false;
  return (await git(place, ['check-ref-format', `refs/heads/${name}`], { expect: 'any' })).code === 0;
}

/** The worktree that has `branch` checked out, if one has. */
export async function worktreeOf(place: GitPlace, branch: string): Promise<string | undefined> {
  const { text } = await git(place, ['for-each-ref', '--format=%(refname) %(worktreepath)', `refs/heads/${branch}`]);
  const prefix = `refs/heads/${branch} `;
  const row = text.split('\n').find((line) => line.startsWith(prefix));
  return row?.slice(prefix.length) || undefined;
}

/** Puts the checkout on a branch made at HEAD. No file changes. */
export async function switchToNewBranch(place: GitPlace, branch: string): Promise<void> {
  const options = { config: NO_HOOKS, supervision: 'atomic' } as const;
  await git(place, ['switch', '--quiet', '--no-track', '--force-create', branch], options);
}

/** A commit counts as its own ancestor. */
export async function isAncestor(place: GitPlace, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  return (await git(place, ['merge-base', '--is-ancestor', ancestor, commit], { expect: [0, 1] })).code === 0;
}
