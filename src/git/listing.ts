import { type GitPlace, git, splitNul } from './git.ts';

export const MODE = { file: '100644', executable: '100755', symlink: '120000', gitlink: '160000', tree: '40000' };

export interface TreeEntry {
  mode: string;
  id: string;
}

/** One tree object. Names are Latin-1, a character for each byte, so that one which is not UTF-8 survives an edit. */
export interface Listing {
  id: string;
  entries: ReadonlyMap<string, TreeEntry>;
}

/** A raw path is Latin-1, a character for each byte, so that a name which is not UTF-8 survives. */
export const toRaw = (name: string): string => (/[^ -~]/.test(name) ? Buffer.from(name).toString('latin1') : name);
export const fromRaw = (name: string): string => (/[^ -~]/.test(name) ? Buffer.from(name, 'latin1').toString() : name);

/** Git sorts a folder as if its name ended in a slash. */
export function inTreeOrder(entries: Listing['entries']): Listing['entries'] {
  const keyOf = ([name, { mode }]: [string, TreeEntry]): string => (mode === MODE.tree ? `${name}/` : name);
  return new Map([...entries].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)));
}

export function encodeListing(ordered: Listing['entries']): Buffer {
  let size = 0;
  for (const [name, { mode, id }] of ordered) size += mode.length + name.length + 2 + id.length / 2;
  const bytes = Buffer.alloc(size);
  let at = 0;
  for (const [name, { mode, id }] of ordered) {
    at += bytes.write(`${mode} ${name}\0`, at, 'latin1');
    at += bytes.write(id, at, 'hex');
  }
  return bytes;
}

export function decodeListing({ id, content }: { id: string; content: Buffer }): Listing {
  const entries = new Map<string, TreeEntry>();
  for (let at = 0; at < content.length; ) {
    const space = content.indexOf(0x20, at);
    const nul = content.indexOf(0, space);
    const end = nul + 1 + id.length / 2;
    const entry = { mode: content.toString('latin1', at, space), id: content.toString('hex', nul + 1, end) };
    entries.set(content.toString('latin1', space + 1, nul), entry);
    at = end;
  }
  return { id, entries };
}

/** The text files that hold `text`: those of a tree, or else those of the checkout that git does not ignore. */
export async function filesContaining(place: GitPlace, text: string, tree?: string, pathspec = '.'): Promise<string[]> {
  const args = ['grep', '-I', '-l', '-z', '-F', '--no-color', '--no-recurse-submodules', '-e', text];
  const found = await git(place, [...args, tree ?? '--untracked', '--', pathspec], { expect: [0, 1] });
  return splitNul(found.text).map((name) => (tree ? name.slice(tree.length + 1) : name));
}
