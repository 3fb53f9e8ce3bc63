import { type GitPlace, git } from './git.ts';

/** The newest commit that `commit` shares with any of `others`, if there is one. */
export async function mergeBase(
  place: GitPlace,
  commit: string,
  others: readonly string[],
): Promise<string | undefined> {
  return (await git(place, ['merge-base', commit, ...others], { expect: [0, 1] })).text || undefined;
}
