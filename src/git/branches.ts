import { gitLog } from './commits.ts';
import { type GitPlace, git, NO_HOOKS } from './git.ts';
import { whileUpdatingRefs } from './ref-locks.ts';
import type { Repository } from './repository.ts';

/** Undefined on a detached HEAD. */
export async function currentBranch(place: GitPlace): Promise<string | undefined> {
  const { text } = await git(place, ['symbolic-ref', '--quiet', 'HEAD'], { expect: [0, 1] });
  return text.startsWith('refs/heads/') ? text.slice('refs/heads/'.length) : undefined;
}

/** What the default branch may be called, likeliest first: as `origin` says, the usual names, and `init.defaultBranch`. */
export async function defaultBranchNames(place: GitPlace): Promise<string[]> {
  const [remote, configured] = await Promise.all([
    git(place, ['symbolic-ref', '--quiet', 'refs/remotes/origin/HEAD'], { expect: [0, 1, 128] }),
    git(place, ['config', 'init.defaultBranch'], { expect: [0, 1] }),
  ]);
  const names = [remote.text.replace('refs/remotes/origin/', ''), 'main', 'master', 'trunk', configured.text];
  return [...new Set(names.filter(Boolean))];
}

export async function isDefaultBranch(place: GitPlace, branch: string): Promise<boolean> {
  return (await defaultBranchNames(place)).includes(branch);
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
export async function switchToNewBranch(repository: Repository, branch: string): Promise<void> {
  const options = { config: NO_HOOKS, supervision: 'atomic' } as const;
  const args = ['switch', '--quiet', '--no-track', '--force-create', branch];
  await whileUpdatingRefs(repository, [`refs/heads/${branch}`], () => git(repository, args, options));
}

/** What `branch` is called now, if `git branch -m` has renamed it. The reflog tells, since it goes with the branch. */
export async function renamedTo(place: GitPlace, branch: string): Promise<string | undefined> {
  const search = `--grep-reflog=renamed refs/heads/${branch} to `;
  const text = await gitLog(place, ['--walk-reflogs', '--branches', '-1', '-F', search, '--format=%gD', '--']);
  return text.replace(/^refs\/heads\/|@\{.*/g, '') || undefined;
}

/** A commit counts as its own ancestor. */
export async function isAncestor(place: GitPlace, ancestor: string, commit: string): Promise<boolean> {
  if (ancestor === commit) return true;
  return (await git(place, ['merge-base', '--is-ancestor', ancestor, commit], { expect: [0, 1] })).code === 0;
}

export interface LinkedWorktree {
  path: string;
  /** Its branch, as a full ref. */
  ref?: string;
}

/** The repository's worktrees, but for the main one. */
export async function linkedWorktrees(place: GitPlace): Promise<LinkedWorktree[]> {
  const { text } = await git(place, ['worktree', 'list', '--porcelain', '-z']);
  const records = text.split('\0\0').filter(Boolean).slice(1);
  return records.map((record) => {
    const value = (key: string): string | undefined =>
      record
        .split('\0')
        .find((field) => field.startsWith(`${key} `))
        ?.slice(key.length + 1);
    return { path: value('worktree') ?? '', ref: value('branch') };
  });
}
