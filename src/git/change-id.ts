import { createHash } from 'node:crypto';
import type { ObjectStore } from './objects.ts';
import { type Change, diffTrees, MODE, type TreeEntry, treeOf } from './trees.ts';

const LARGEST_TEXT = 16 * 2 ** 20;

/**
 * Names a change as `<the tree it was made to>-<a digest of what changed>`. A clean rebase alters only the first half.
 * Commits carry this name, so the recipe must stay as it is, and it owes nothing to any diff algorithm.
 */
export async function changeId(
  { objects }: { objects: ObjectStore },
  from: string | undefined,
  to: string,
): Promise<string> {
  const hash = createHash('sha256');
  for (const change of await diffTrees(objects, from, to)) {
    const [before, after] = [change.before?.mode, change.after?.mode];
    const modes = before === after ? '' : `${before ?? ''}>${after ?? ''}`;
    hash.update(JSON.stringify([change.path, modes, await contentChange(objects, change)]));
  }
  const base = from === undefined ? '' : await treeOf(objects, from);
  return `${base.slice(0, 12).padEnd(12, '0')}-${hash.digest('hex').slice(0, 32)}`;
}

/** Whether two names are of the same change, made to different trees. */
export function isRebaseOf(one: string, other: string): boolean {
  const [[oneBase, oneDigest], [otherBase, otherDigest]] = [one.split('-'), other.split('-')];
  return oneDigest === otherDigest && oneBase !== otherBase;
}

/**
 * Which pairs of neighbouring lines came and went. That sees a line that moved, and a change of one byte, while an
 * edit elsewhere in the file adds the same pairs to both sides and cancels out.
 */
async function contentChange(objects: ObjectStore, { before, after }: Change): Promise<unknown> {
  if (!before || !after) return after?.id;
  if (before.id === after.id) return [];
  const [old, now] = await Promise.all([linesOf(objects, before), linesOf(objects, after)]);
  if (!old || !now) return after.id;
  const gained = new Map<string, number>();
  const count = (lines: string[], step: number): void => {
    for (let at = 0; at <= lines.length; at++) {
      const pair = `${lines[at - 1] ?? ''}\0${lines[at] ?? ''}`;
      gained.set(pair, (gained.get(pair) ?? 0) + step);
    }
  };
  count(old, -1);
  count(now, 1);
  return [...gained].filter(([, times]) => times !== 0).sort(([a], [b]) => (a < b ? -1 : 1));
}

async function linesOf(objects: ObjectStore, { mode, id }: TreeEntry): Promise<string[] | undefined> {
  if (mode === MODE.gitlink || ((await objects.find(id))?.size ?? 0) > LARGEST_TEXT) return undefined;
  const { content } = await objects.get(id);
  return content.includes(0) ? undefined : content.toString('latin1').split(/(?<=\n)/);
}
