import { diffArrays } from 'diff';
import type { ObjectStore } from '../../../git/objects.ts';
import { type Change, editTree, MODE, type TreeEntry } from '../../../git/trees.ts';

/** The smallest piece of a change that is undone on its own. */
export interface Hunk {
  change: Change;
  /** `count` lines from `start` in the new file stand where `old` stood. Without this, the hunk is the whole file. */
  lines?: { start: number; count: number; old: string[] };
}

const LARGEST_SPLIT = 2 ** 20;
const MOST_EDITS = 2000;

/** A file that was added, removed, made executable, is binary or was rewritten wholesale is one hunk. */
export async function splitIntoHunks(objects: ObjectStore, change: Change): Promise<Hunk[]> {
  const { before, after } = change;
  if (!before || before.mode !== after?.mode || before.mode === MODE.symlink) return [{ change }];
  const [old, now] = await Promise.all([readLines(objects, before), readLines(objects, after)]);
  const parts = old && now && diffArrays(old, now, { maxEditLength: MOST_EDITS });
  if (!parts) return [{ change }];

  const hunks: Hunk[] = [];
  let open: Hunk['lines'];
  let start = 0;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) {
      open = { start, count: 0, old: [] };
      hunks.push({ change, lines: open });
    }
    if (open && added) open.count += value.length;
    if (open && removed) open.old.push(...value);
    if (!removed) start += value.length;
  }
  return hunks;
}

/** `tree`, which holds the new side of every hunk, with `hunks` undone. */
export async function undoHunks(objects: ObjectStore, tree: string, hunks: readonly Hunk[]): Promise<string> {
  const edits = new Map<string, Buffer | TreeEntry | undefined>();
  for (const change of new Set(hunks.map((hunk) => hunk.change))) {
    const ranges = hunks.flatMap((hunk) => (hunk.change === change && hunk.lines) || []);
    const lines = ranges.length > 0 && change.after ? await readLines(objects, change.after) : undefined;
    for (const { start, count, old } of ranges.sort((a, b) => b.start - a.start)) lines?.splice(start, count, ...old);
    edits.set(change.path, lines ? Buffer.from(lines.join(''), 'latin1') : change.before);
  }
  return editTree(objects, tree, edits);
}

/** One character a byte, with their line ends, so that joining them gives the file back in any encoding. */
async function readLines(objects: ObjectStore, { id }: TreeEntry): Promise<string[] | undefined> {
  if (((await objects.find(id))?.size ?? Number.POSITIVE_INFINITY) > LARGEST_SPLIT) return undefined;
  const { content } = await objects.get(id);
  return content.includes(0) ? undefined : content.toString('latin1').split(/(?<=\n)/);
}
