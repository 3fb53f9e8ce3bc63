import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../system/digest.ts';
import { ifExists } from '../system/files.ts';
import { ancestorsOf, isAtOrUnder } from '../system/tree-paths.ts';
import { isDependency } from './dependencies/installed.ts';

export interface FileItem {
  kind: 'file' | 'link';
  stamp: string;
  mtimeMs: number;
}

/** A file, link or folder as it was when it was listed. */
export type Item = FileItem | { kind: 'folder'; children: ReadonlyMap<string, Item> };

/** Something untracked that a workspace gets a copy of, such as `node_modules`. */
export interface UntrackedFiles {
  /** Its place in a workspace. */
  path: string;
  source: string;
  /** The top of the tree in which it was installed, which its scripts and links may name. */
  origin: string;
  item: Item;
}

/** Changes with every write, `chmod` or replacement. A program can put an mtime back, but not a ctime. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino}:${size}:${Math.trunc(mtimeMs)}:${Math.trunc(ctimeMs)}`;
}

export interface UntrackedOptions {
  origin?: string;
  /** Whether a path that is itself a link stands for what it leads to, so that no edit reaches the original. */
  follow?: (path: string) => boolean;
}

/** Lists what is at `paths` under `root`. By default, only a linked `node_modules` or the like is followed. */
export function listUntrackedFiles(
  root: string,
  paths: readonly string[],
  options: UntrackedOptions = {},
): UntrackedFiles[] {
  const { origin = root, follow = (path) => isDependency(root, path) } = options;
  return paths.flatMap((path) => {
    const place = join(root, path);
    const source = (follow(path) && ifExists(() => realpathSync(place))) || place;
    const item = listItem(source);
    return item ? { path, source, origin, item } : [];
  });
}

function listItem(path: string): Item | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return listFolderItem(path);
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined;
  return { kind: stats.isFile() ? 'file' : 'link', stamp: stampOf(stats), mtimeMs: stats.mtimeMs };
}

function listFolderItem(path: string): Item {
  const children = new Map<string, Item>();
  for (const name of readableEntries(path)) {
    const item = listItem(`${path}/${name}`);
    // A `.git` file is a pointer: through a copy of it, git would write to the user's repository.
    if (item && (name !== '.git' || item.kind === 'folder')) children.set(name, item);
  }
  return { kind: 'folder', children };
}

/** A folder that belongs to someone else, such as a container's database, is taken to be empty. */
function readableEntries(path: string): string[] {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

/** Calls `visit` for every file and link, with its path in a workspace. */
export function eachFile(source: UntrackedFiles, visit: (path: string, item: FileItem) => void): void {
  function walk(path: string, item: Item): void {
    if (item.kind !== 'folder') visit(path, item);
    else for (const [name, child] of item.children) walk(`${path}/${name}`, child);
  }
  walk(source.path, source.item);
}

const fingerprints = new WeakMap<UntrackedFiles, string>();

/** Differs between two listings if any name or stamp does. */
export function fingerprintOf(files: UntrackedFiles): string {
  const { path, source, origin, item } = files;
  const fingerprint = fingerprints.get(files) ?? sha256([path, source, origin, summarize(item)].join('\0'));
  fingerprints.set(files, fingerprint);
  return fingerprint;
}

function summarize(item: Item): string {
  if (item.kind !== 'folder') return item.stamp;
  let listing = '';
  for (const [name, child] of item.children) listing += `${name}/${summarize(child)}/`;
  return sha256(listing);
}

/** `files` less whatever is at or under `paths`; undefined where that is all of it. */
export function withoutPaths(files: UntrackedFiles, paths: readonly string[]): UntrackedFiles | undefined {
  function without(path: string, item: Item): Item | undefined {
    if (paths.some((other) => isAtOrUnder(other, path))) return undefined;
    if (item.kind !== 'folder' || !paths.some((other) => isAtOrUnder(path, other))) return item;
    const children = [...item.children].flatMap(([name, child]): [string, Item][] => {
      const rest = without(`${path}/${name}`, child);
      return rest ? [[name, rest]] : [];
    });
    return { kind: 'folder', children: new Map(children) };
  }
  const item = without(files.path, files.item);
  return item === files.item ? files : item && { ...files, item };
}

/** Without those that an earlier one, or a wider one, already holds. */
export function outermost(sources: readonly UntrackedFiles[]): UntrackedFiles[] {
  const first = new Map(sources.toReversed().map((source) => [source.path, source]));
  const isHeld = (path: string): boolean => ancestorsOf(path).some((folder) => first.has(folder));
  return [...first.values()].reverse().filter(({ path }) => !isHeld(path));
}
