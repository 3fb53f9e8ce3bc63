import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { ifExists } from '../system/files.ts';
import { GitBatch } from './batch.ts';
import { type GitPlace, git, NO_HOOKS } from './git.ts';
import { whileUpdatingRefs } from './ref-locks.ts';
import type { Repository } from './repository.ts';

/** The refs under a prefix such as `refs/roundfix/`, in name order, with the ids that they point at. */
export async function listRefs(place: GitPlace, ...prefixes: string[]): Promise<Map<string, string>> {
  const { text } = await git(place, ['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  const rows = text.split('\n').filter(Boolean);
  return new Map(rows.map((row) => row.split(' ') as [string, string]));
}

const updaters = new WeakMap<Repository, GitBatch>();

/** Points each ref at its id, or deletes it where that is undefined, all or none. It runs no hook. */
export async function updateRefs(
  repository: Repository,
  updates: ReadonlyMap<string, string | undefined>,
): Promise<void> {
  if (updates.size === 0) return;
  for (const ref of [...updates.keys()].filter((name) => /^refs\/(heads\/)?roundfix\//.test(name))) {
    // Each ref of ours has one writer, who holds a lock of ours. So a lock file on it was left by a crash.
    ifExists(() => rmSync(join(repository.commonDir, `${ref}.lock`)));
  }
  const updater =
    updaters.get(repository) ??
    new GitBatch(repository, ['update-ref', '--stdin'], { config: NO_HOOKS, supervision: 'atomic' });
  updaters.set(repository, updater);
  const commands = [...updates].map(([ref, id]) => (id ? `update ${ref} ${id}\n` : `delete ${ref}\n`));
  await whileUpdatingRefs(repository, [...updates.keys()], () =>
    updater.ask(`start\n${commands.join('')}commit\n`, () => 'commit: ok\n'.length),
  );
}

export function deleteRefs(repository: Repository, refs: Iterable<string>): Promise<void> {
  return updateRefs(repository, new Map([...refs].map((ref) => [ref, undefined])));
}

/** Any text as one part of a ref's name. A colon, which names such as `spec:search` hold, reads as `=`. */
export function toRefComponent(text: string): string {
  const encode = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '%$&');
  return text.replace(/[^A-Za-z0-9_:-]/gu, encode).replaceAll(':', '=');
}

export function fromRefComponent(component: string): string {
  return decodeURIComponent(component.replaceAll('=', ':'));
}
