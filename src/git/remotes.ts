import { type GitPlace, git, splitNul } from './git.ts';

export interface Remote {
  name: string;
  /** As configured, before any `insteadOf` rewrites it. */
  url: string;
}

/** The repository's remotes, `origin` first. */
export async function listRemotes(place: GitPlace): Promise<Remote[]> {
  const { text } = await git(place, ['config', '-z', '--get-regexp', '^remote\\..*\\.url$'], { expect: [0, 1] });
  const remotes = splitNul(text).map((entry) => {
    const [key = '', url = ''] = entry.split('\n');
    return { name: key.slice('remote.'.length, -'.url'.length), url };
  });
  return remotes.sort((a, b) => Number(b.name === 'origin') - Number(a.name === 'origin'));
}

/** The remote that `branch` follows, or else the first. */
export async function remoteOf(place: GitPlace, branch: string): Promise<string | undefined> {
  const names = (await listRemotes(place)).map(({ name }) => name);
  const { text: followed } = await git(place, ['config', `branch.${branch}.remote`], { expect: [0, 1] });
  return names.includes(followed) ? followed : names[0];
}
