import { type GitPlace, git, splitNul } from './git.ts';

/** The files that the newest `limit` commits with this trailer line added or changed. */
export async function filesTouchedBy(place: GitPlace, tip: string, trailer: string, limit: number): Promise<string[]> {
  if (limit === 0) return [];
  const pattern = `^${trailer.replace(/[\\.*[\]^$]/g, '\\$&')}$`;
  const selection = [`--max-count=${limit}`, '--basic-regexp', `--grep=${pattern}`, '--no-show-signature'];
  const args = ['log', ...selection, '--format=', '--name-only', '--no-renames', '--diff-filter=d', '-z', tip, '--'];
  return splitNul((await git(place, args)).text);
}
