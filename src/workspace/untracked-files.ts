import { lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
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

export function stampAt(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats && stampOf(stats);
}

interface UntrackedOptions {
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
  const { origin = root, follow } = options;
  return paths.flatMap((path) => {
    const source = sourceOf(root, path, follow);
    const item = listItem(source);
    return item ? { path, source, origin, item } : [];
  });
}

export function sourceOf(root: string, path: string, follow = (one: string) => isDependency(root, one)): string {
  const place = join(root, path);
  return (follow(path) && ifExists(() => realpathSync(place))) || place;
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

/** All that is asked of most listings. */
export interface Summary {
  /** Differs between two listings if any name or stamp does. */
  fingerprint: string;
  /** The stamps of the files in which package managers record what they have installed. */
  receipts: string[];
  count: number;
}

const RECEIPT = /^(\.package-lock\.json|\.modules\.yaml|\.yarn-integrity|\.yarn-state\.yml|RECORD|installed\.json)$/;

const summaries = new WeakMap<UntrackedFiles, Summary>();

export function summaryOf(files: UntrackedFiles): Summary {
  const summary = summaries.get(files) ?? summarize(files);
  summaries.set(files, summary);
  return summary;
}

export const fingerprintOf = (files: UntrackedFiles): string => summaryOf(files).fingerprint;

function summarize({ path, source, origin, item: top }: UntrackedFiles): Summary {
  const receipts: string[] = [];
  let count = 0;
  function stampOfAll(name: string, item: Item): string {
    if (item.kind !== 'folder') {
      count++;
      if (RECEIPT.test(name)) receipts.push(item.stamp);
      return item.stamp;
    }
    let listing = '';
    for (const [inner, child] of item.children) listing += `${inner}/${stampOfAll(inner, child)}/`;
    return sha256(listing);
  }
  const fingerprint = sha256([path, source, origin, stampOfAll(basename(path), top)].join('\0'));
  return { fingerprint, receipts, count };
}

/** A folder whose summary is known. It is listed when its `item` is first read. */
export function knownAs(place: Omit<UntrackedFiles, 'item'>, summary: Summary): UntrackedFiles {
  let item: Item | undefined;
  const files = {
    ...place,
    get item() {
      item ??= listFolderItem(place.source);
      return item;
    },
  };
  summaries.set(files, summary);
  return files;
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
  if (!paths.some((path) => isAtOrUnder(path, files.path) || isAtOrUnder(files.path, path))) return files;
  const item = without(files.path, files.item);
  return item === files.item ? files : item && { ...files, item };
}

/** Without those that an earlier one, or a wider one, already holds. */
export function outermost(sources: readonly UntrackedFiles[]): UntrackedFiles[] {
  const first = new Map(sources.toReversed().map((source) => [source.path, source]));
  const isHeld = (path: string): boolean => ancestorsOf(path).some((folder) => first.has(folder));
  return [...first.values()].reverse().filter(({ path }) => !isHeld(path));
}
