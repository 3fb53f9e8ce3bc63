import { type GitPlace, git, splitNul } from './git.ts';

/** The text files that hold `text`: those of a tree, or else those of the checkout that git does not ignore. */
export async function filesContaining(place: GitPlace, text: string, tree?: string, pathspec = '.'): Promise<string[]> {
  const args = ['grep', '-I', '-l', '-z', '-F', '--no-color', '--no-recurse-submodules', '-e', text];
  const found = await git(place, [...args, tree ?? '--untracked', '--', pathspec], { expect: [0, 1] });
  return splitNul(found.text).map((name) => (tree ? name.slice(tree.length + 1) : name));
}
