import { type GitPlace, git } from './git.ts';

/** The refs under a prefix such as `refs/roundfix/`, in name order, with the ids that they point at. */
export async function listRefs(place: GitPlace, ...prefixes: string[]): Promise<Map<string, string>> {
  const { text } = await git(place, ['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  const rows = text.split('\n').filter(Boolean);
  return new Map(rows.map((row) => row.split(' ') as [string, string]));
}

/** Points each ref at its id, or deletes it where that is undefined, all or none. It runs no hook. */
export async function updateRefs(place: GitPlace, updates: ReadonlyMap<string, string | undefined>): Promise<void> {
  if (updates.size === 0) return;
  const input = [...updates].map(([ref, id]) => (id ? `update ${ref} ${id}\n` : `delete ${ref}\n`)).join('');
  // Cut short, a deletion would leave packed-refs.lock behind, which is not ours to clear.
  await git(place, ['update-ref', '--stdin'], {
    input,
    config: { 'core.hooksPath': '/dev/null' },
    supervision: 'atomic',
  });
}

/** Any text as one part of a ref's name. A colon, which names such as `spec:search` hold, reads as `=`. */
export function toRefComponent(text: string): string {
  const encode = (character: string): string => Buffer.from(character).toString('hex').replace(/../g, '%$&');
  return text.replace(/[^A-Za-z0-9_:-]/gu, encode).replaceAll(':', '=');
}

export function fromRefComponent(component: string): string {
  return decodeURIComponent(component.replaceAll('=', ':'));
}
