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

/** The last value of a trailer such as `Roundfix-Task`. */
export function trailerOf(message: string, key: string): string | undefined {
  const line = message.split('\n').findLast((candidate) => candidate.startsWith(`${key}: `));
  return line?.slice(key.length + 2).trim();
}
