import { type GitPlace, git } from './git.ts';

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
