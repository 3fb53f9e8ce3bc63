import { type GitPlace, git } from './git.ts';

/** Every value of one trailer among the commits of `range`, newest first. */
export async function trailerValues(place: GitPlace, range: string, key: string): Promise<string[]> {
  const args = ['log', '--no-show-signature', '--fixed-strings', `--grep=${key}: `, '--format=%B', range, '--'];
  const lines = (await git(place, args)).text.split('\n');
  return lines.flatMap((line) => (line.startsWith(`${key}: `) ? line.slice(key.length + 2).trim() : []));
}
