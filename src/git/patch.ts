import { type GitPlace, git } from './git.ts';

/** The change between two trees as `git apply` reads it. It stays bytes: as a string, other encodings would not survive. */
export async function patchBetween(place: GitPlace, from: string, to: string): Promise<Buffer> {
  const args = ['diff-tree', '-r', '--binary', '--find-renames', '--no-ext-diff', '--no-textconv', from, to];
  return (await git(place, args)).bytes;
}
