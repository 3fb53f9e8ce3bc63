import { type GitPlace, git, splitNul } from './git.ts';
import type { ObjectStore } from './objects.ts';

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

const REMEMBERED = 256;
const FULL_ID = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

/** The listings last asked for by id. A Run asks for the same few again and again. */
const recent = new WeakMap<ObjectStore, Map<string, Listing>>();

export async function readListing(objects: ObjectStore, treeish: string): Promise<Listing> {
  const known = recent.get(objects) ?? new Map<string, Listing>();
  recent.set(objects, known);
  const listing = known.get(treeish) ?? decode(await objects.get(`${treeish}^{tree}`));
  known.delete(treeish);
  if (FULL_ID.test(treeish)) known.set(treeish, listing);
  const [oldest] = known.keys();
  if (oldest && known.size > REMEMBERED) known.delete(oldest);
  return listing;
}

export function writeListing(objects: ObjectStore, entries: Listing['entries']): Promise<string> {
  // Git sorts a folder as if its name ended in a slash.
  const rows = [...entries].map(([name, { mode, id }]) => ({
    key: mode === MODE.tree ? `${name}/` : name,
    text: `${mode} ${name}\0${Buffer.from(id, 'hex').toString('latin1')}`,
  }));
  rows.sort((a, b) => (a.key < b.key ? -1 : 1));
  return objects.write('tree', Buffer.from(rows.map(({ text }) => text).join(''), 'latin1'));
}

function decode({ id, content }: { id: string; content: Buffer }): Listing {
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
