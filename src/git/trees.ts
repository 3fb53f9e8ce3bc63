import type { ObjectStore } from './objects.ts';

export const MODE = { file: '100644', executable: '100755', symlink: '120000', gitlink: '160000', tree: '40000' };

export interface TreeEntry {
  mode: string;
  id: string;
}

/** One path that differs between two trees. A side is missing where the path is. */
export interface Change {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

/** New content for a path, an entry to put there (a whole tree too), or undefined to remove it. */
export type TreeEdits = ReadonlyMap<string, string | Uint8Array | TreeEntry | undefined>;

// Names are held as Latin-1, one character a byte, so that a name which is not UTF-8 survives an edit beside it.
type Listing = Map<string, TreeEntry>;
const toBytes = (name: string): string => Buffer.from(name).toString('latin1');
const fromBytes = (name: string): string => Buffer.from(name, 'latin1').toString();
const isTree = (entry: TreeEntry | undefined): entry is TreeEntry => entry?.mode === MODE.tree;

/** The id of a commit's tree. Like every function here, it takes a commit or a tree. */
export async function treeOf(objects: ObjectStore, treeish: string): Promise<string> {
  return (await objects.get(`${treeish}^{tree}`)).id;
}

export async function readFileAt(objects: ObjectStore, treeish: string, path: string): Promise<Buffer | undefined> {
  const object = await objects.read(`${treeish}:${path}`);
  return object?.type === 'blob' ? object.content : undefined;
}

/** The entries of one folder by name; none where it does not exist. */
export async function listTree(objects: ObjectStore, treeish: string, folder = ''): Promise<Map<string, TreeEntry>> {
  const found = await objects.find(`${treeish}:${folder}`);
  const listing = await readListing(objects, found?.type === 'tree' ? found.id : undefined);
  return new Map([...listing].map(([name, entry]) => [fromBytes(name), entry]));
}

/** Every file, link and gitlink that differs, in path order. Without `from`, that is all of `to`. */
export async function diffTrees(objects: ObjectStore, from: string | undefined, to: string): Promise<Change[]> {
  const changes: Change[] = [];
  async function walk(prefix: string, oldTree?: string, newTree?: string): Promise<void> {
    if (oldTree === newTree) return;
    const [old, now] = await Promise.all([readListing(objects, oldTree), readListing(objects, newTree)]);
    const folders: Promise<void>[] = [];
    for (const name of new Set([...old.keys(), ...now.keys()])) {
      const [was, is] = [old.get(name), now.get(name)];
      if (was?.id === is?.id && was?.mode === is?.mode) continue;
      const path = prefix + fromBytes(name);
      const [before, after] = [was, is].map((entry) => (entry?.mode === MODE.tree ? undefined : entry));
      if (before || after) changes.push({ path, before, after });
      folders.push(walk(`${path}/`, isTree(was) ? was.id : undefined, isTree(is) ? is.id : undefined));
    }
    await Promise.all(folders);
  }
  await walk('', from, to);
  return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The id of `treeish` with `edits` made. A file that gets new content keeps its executable bit. */
export async function editTree(objects: ObjectStore, treeish: string, edits: TreeEdits): Promise<string> {
  if (edits.size === 0) return treeOf(objects, treeish);
  return (await editFolder(objects, treeish, edits)) ?? objects.write('tree', '');
}

async function editFolder(
  objects: ObjectStore,
  tree: string | undefined,
  edits: TreeEdits,
): Promise<string | undefined> {
  const listing = await readListing(objects, tree);
  const below = new Map<string, Map<string, string | Uint8Array | TreeEntry | undefined>>();
  for (const [path, edit] of edits) {
    const [first = '', ...rest] = path.split('/');
    const name = toBytes(first);
    if (rest.length > 0) below.set(name, (below.get(name) ?? new Map()).set(rest.join('/'), edit));
    else if (edit === undefined) listing.delete(name);
    else if (typeof edit === 'string' || edit instanceof Uint8Array) {
      const mode = listing.get(name)?.mode === MODE.executable ? MODE.executable : MODE.file;
      listing.set(name, { mode, id: await objects.write('blob', edit) });
    } else listing.set(name, edit);
  }
  for (const [name, inner] of below) {
    const entry = listing.get(name);
    const id = await editFolder(objects, isTree(entry) ? entry.id : undefined, inner);
    if (id) listing.set(name, { mode: MODE.tree, id });
    else if (isTree(entry)) listing.delete(name);
  }
  return listing.size === 0 ? undefined : objects.write('tree', encodeListing(listing));
}

async function readListing(objects: ObjectStore, treeish: string | undefined): Promise<Listing> {
  const listing: Listing = new Map();
  if (treeish === undefined) return listing;
  const { id, content } = await objects.get(`${treeish}^{tree}`);
  for (let at = 0; at < content.length; ) {
    const space = content.indexOf(0x20, at);
    const nul = content.indexOf(0, space);
    const end = nul + 1 + id.length / 2;
    const entry = { mode: content.toString('latin1', at, space), id: content.toString('hex', nul + 1, end) };
    listing.set(content.toString('latin1', space + 1, nul), entry);
    at = end;
  }
  return listing;
}

function encodeListing(listing: Listing): Buffer {
  // Git sorts a folder as if its name ended in a slash.
  const rows = [...listing].map(([name, entry]) => ({
    key: entry.mode === MODE.tree ? `${name}/` : name,
    name,
    entry,
  }));
  rows.sort((a, b) => (a.key < b.key ? -1 : 1));
  const encoded = rows.map(
    ({ name, entry }) => `${entry.mode} ${name}\0${Buffer.from(entry.id, 'hex').toString('latin1')}`,
  );
  return Buffer.from(encoded.join(''), 'latin1');
}
