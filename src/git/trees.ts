import { fromRaw, type Listing, MODE, type TreeEntry, toRaw } from './listing.ts';
import type { ObjectStore } from './objects.ts';

export { fromRaw, MODE, type TreeEntry, toRaw };

/** One path that differs between two trees. A side is missing where the path is. */
export interface Change {
  path: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

/** New content for a path, an entry to put there (a whole tree too), or undefined to remove it. */
export type TreeEdits = ReadonlyMap<string, string | Uint8Array | TreeEntry | undefined>;

const isTree = (entry: TreeEntry | undefined): entry is TreeEntry => entry?.mode === MODE.tree;

/** The id of a commit's tree. Like every function here, it takes a commit or a tree. */
export async function treeOf(objects: ObjectStore, treeish: string): Promise<string> {
  return (await objects.listing(treeish)).id;
}

export async function readFileAt(objects: ObjectStore, treeish: string, path: string): Promise<Buffer | undefined> {
  const object = await objects.read(`${treeish}:${path}`);
  return object?.type === 'blob' ? object.content : undefined;
}

/** The entries of one folder by name; none where it does not exist. */
export async function listTree(objects: ObjectStore, treeish: string, folder = ''): Promise<Map<string, TreeEntry>> {
  const { entries = [] } = (await objects.folder(`${treeish}:${folder}`)) ?? {};
  return new Map([...entries].map(([name, entry]) => [fromRaw(name), entry]));
}

/** Every file, link and gitlink that differs, in path order. Without `from`, that is all of `to`. */
export async function diffTrees(objects: ObjectStore, from: string | undefined, to: string): Promise<Change[]> {
  const changes = (await diffRawTrees(objects, from, to)).map((change) => ({ ...change, path: fromRaw(change.path) }));
  return changes.sort(byPath);
}

const byPath = (a: Change, b: Change): number => (a.path < b.path ? -1 : 1);

/** The same, with raw paths. */
export async function diffRawTrees(objects: ObjectStore, from: string | undefined, to: string): Promise<Change[]> {
  const changes: Change[] = [];
  async function walk(prefix: string, oldTree?: string, newTree?: string): Promise<void> {
    if (oldTree === newTree) return;
    const [old, now] = await Promise.all([entriesOf(objects, oldTree), entriesOf(objects, newTree)]);
    const folders: Promise<void>[] = [];
    const compare = (name: string, was?: TreeEntry, is?: TreeEntry): void => {
      if (was?.id === is?.id && was?.mode === is?.mode) return;
      const path = prefix + name;
      const [before, after] = [was, is].map((entry) => (entry?.mode === MODE.tree ? undefined : entry));
      if (before || after) changes.push({ path, before, after });
      folders.push(walk(`${path}/`, isTree(was) ? was.id : undefined, isTree(is) ? is.id : undefined));
    };
    for (const [name, was] of old) compare(name, was, now.get(name));
    for (const [name, is] of now) if (!old.has(name)) compare(name, undefined, is);
    await Promise.all(folders);
  }
  await walk('', from, to);
  return changes.sort(byPath);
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
  const listing = new Map(await entriesOf(objects, tree));
  const below = new Map<string, Map<string, string | Uint8Array | TreeEntry | undefined>>();
  for (const [path, edit] of edits) {
    const [first = '', ...rest] = path.split('/');
    const name = toRaw(first);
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
  return listing.size === 0 ? undefined : objects.writeListing(listing);
}

async function entriesOf(objects: ObjectStore, treeish: string | undefined): Promise<Listing['entries']> {
  return treeish === undefined ? new Map() : (await objects.listing(treeish)).entries;
}

const LARGEST_TEXT = 2 ** 20;

/** What is not text, or is too large to read, stands as its id: all that matters then is whether it changed. */
export async function textOf(objects: ObjectStore, entry: TreeEntry | undefined): Promise<string | undefined> {
  if (!entry) return undefined;
  if (entry.mode === MODE.gitlink || ((await objects.find(entry.id))?.size ?? 0) > LARGEST_TEXT) return `"${entry.id}"`;
  const { content } = await objects.get(entry.id);
  return content.includes(0) ? `"${entry.id}"` : content.toString();
}
