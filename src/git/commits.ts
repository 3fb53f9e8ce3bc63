import { type GitPlace, git, splitNul } from './git.ts';
import type { ObjectStore } from './objects.ts';

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  message: string;
}

export async function readCommit(objects: ObjectStore, revision: string): Promise<Commit> {
  const { id, content } = await objects.get(`${revision}^{commit}`);
  const text = content.toString();
  const gap = text.indexOf('\n\n');
  const header = gap < 0 ? text : text.slice(0, gap);
  const values = (key: string): string[] =>
    header.split('\n').flatMap((line) => (line.startsWith(`${key} `) ? line.slice(key.length + 1) : []));
  return { id, tree: values('tree')[0] ?? '', parents: values('parent'), message: gap < 0 ? '' : text.slice(gap + 2) };
}

/** The commit that a revision names, if it names one. */
export async function resolveCommit(objects: ObjectStore, revision: string): Promise<string | undefined> {
  return (await objects.find(`${revision}^{commit}`))?.id;
}

/** A commit for Roundfix's own use, such as a snapshot. It needs no identity, hook or key, and is on no branch. */
export function writeSnapshot(objects: ObjectStore, tree: string, parents: string[], message: string): Promise<string> {
  const identity = `Roundfix <roundfix@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const header = [
    `tree ${tree}`,
    ...parents.map((id) => `parent ${id}`),
    `author ${identity}`,
    `committer ${identity}`,
  ];
  return objects.write('commit', `${header.join('\n')}\n\n${message.trimEnd()}\n`);
}

export function subjectOf(message: string): string {
  return message.split('\n', 1)[0] ?? '';
}

/** The last value of a trailer such as `Roundfix-Task`. */
export function trailerOf(message: string, key: string): string | undefined {
  const line = message.split('\n').findLast((candidate) => candidate.startsWith(`${key}: `));
  return line?.slice(key.length + 2).trim();
}

/** What `git log` prints, whatever the user's config says of signatures, encodings, renames and the first commit. */
export async function gitLog(place: GitPlace, args: readonly string[]): Promise<string> {
  const plain = ['--no-show-signature', '--encoding=UTF-8', '--no-follow', '--root'];
  return (await git(place, ['log', ...plain, ...args], { env: { GIT_LITERAL_PATHSPECS: '1' } })).text;
}

/** The commits that `git log` selects with these arguments, oldest first. */
export async function listCommits(place: GitPlace, selection: readonly string[]): Promise<Commit[]> {
  const args = ['--reverse', '-z', '--format=%H %T %P%n%B', ...selection, '--'];
  return splitNul(await gitLog(place, args)).map((entry) => {
    const [header = '', ...message] = entry.split('\n');
    const [id = '', tree = '', ...parents] = header.trim().split(' ');
    return { id, tree, parents, message: message.join('\n') };
  });
}

/** The newest commit that `commit` shares with any of `others`, if there is one. */
export async function mergeBase(
  place: GitPlace,
  commit: string,
  others: readonly string[],
): Promise<string | undefined> {
  return (await git(place, ['merge-base', commit, ...others], { expect: [0, 1] })).text || undefined;
}

/** The files that the newest `limit` commits with this trailer line added or changed. */
export async function filesTouchedBy(place: GitPlace, tip: string, trailer: string, limit: number): Promise<string[]> {
  if (limit === 0) return [];
  const pattern = `^${trailer.replace(/[\\.*[\]^$]/g, '\\$&')}$`;
  const selection = [`--max-count=${limit}`, '--basic-regexp', `--grep=${pattern}`];
  const args = [...selection, '--format=', '--name-only', '--no-renames', '--diff-filter=d', '-z', tip, '--'];
  return splitNul(await gitLog(place, args));
}

/** Every value of one trailer among the commits of `range`, newest first. */
export async function trailerValues(place: GitPlace, range: string, key: string): Promise<string[]> {
  const args = ['--fixed-strings', `--grep=${key}: `, '--format=%B', range, '--'];
  const lines = (await gitLog(place, args)).split('\n');
  return lines.flatMap((line) => (line.startsWith(`${key}: `) ? line.slice(key.length + 2).trim() : []));
}
