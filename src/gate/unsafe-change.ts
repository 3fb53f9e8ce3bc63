import { posix } from 'node:path';
import type { ObjectStore } from '../git/objects.ts';
import { type Change, listTree, MODE, readFileAt, type TreeEntry } from '../git/trees.ts';

const LARGEST_TEXT = 16 * 2 ** 20;
const MOST_LINK_HOPS = 40;
const SHOWS_CONFLICTS = /(^|\/)(fixtures?|__fixtures__|testdata|__snapshots__)\/|\.(snap|patch|diff)$/;

/** What makes a change unfit to land whatever the checks say, if anything does. */
export async function findUnsafe(
  objects: ObjectStore,
  tree: string,
  changes: readonly Change[],
): Promise<string | undefined> {
  for (const { path, before, after } of changes) {
    if (!after) continue;
    if (after.mode === MODE.gitlink) {
      if (before?.mode === MODE.gitlink || (await isSubmodule(objects, tree, path))) continue;
      return `${path} is a nested git repository`;
    }
    if (after.mode === MODE.symlink) {
      if (await leavesTree(objects, tree, path)) return `${path} is a symlink that leads out of the repository`;
    } else if (!SHOWS_CONFLICTS.test(path)) {
      const conflicts = await countConflicts(objects, path, after);
      if (conflicts > 0 && conflicts > (await countConflicts(objects, path, before))) {
        return `${path} holds conflict markers`;
      }
    }
  }
  return undefined;
}

async function isSubmodule(objects: ObjectStore, tree: string, path: string): Promise<boolean> {
  const lines = (await readFileAt(objects, tree, '.gitmodules'))?.toString().split('\n') ?? [];
  return lines.some((line) => line.trim().replace(/^path ?= ?/, '\0') === `\0${path}`);
}

/** Follows the path a name at a time, as the system would, since one link may lead through another. */
async function leavesTree(objects: ObjectStore, tree: string, path: string): Promise<boolean> {
  const reached: string[] = [];
  const ahead = path.split('/');
  for (let hops = 0, name = ahead.shift(); name !== undefined && hops < MOST_LINK_HOPS; name = ahead.shift()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (reached.pop() === undefined) return true;
      continue;
    }
    const entry = (await listTree(objects, tree, reached.join('/'))).get(name);
    if (entry?.mode !== MODE.symlink) {
      reached.push(name);
      continue;
    }
    const target = (await objects.get(entry.id)).content.toString();
    if (posix.isAbsolute(target)) return true;
    ahead.unshift(...target.split('/'));
    hops++;
  }
  return false;
}

async function countConflicts(objects: ObjectStore, path: string, entry: TreeEntry | undefined): Promise<number> {
  if (!entry || entry.mode === MODE.gitlink || ((await objects.find(entry.id))?.size ?? 0) > LARGEST_TEXT) return 0;
  const { content } = await objects.get(entry.id);
  if (!(content.includes('<<<<<<< ') || content.includes('>>>>>>> ')) || content.includes(0)) return 0;
  const isMarkdown = /\.(md|mdx|markdown)$/i.test(path);
  let [count, fenced] = [0, false];
  for (const line of content.toString().split('\n')) {
    // A manual may show a conflict in a code block.
    if (isMarkdown && /^\s{0,8}(```|~~~)/.test(line)) fenced = !fenced;
    else if (!fenced && /^(<{7}|>{7}) [^\s<>]/.test(line)) count++;
  }
  return count;
}
