import type { ObjectStore } from '../../git/objects.ts';
import { MODE, type TreeEntry } from '../../git/trees.ts';

const LARGEST_TEXT = 2 ** 20;

/** What is not text, or is too large to read, stands as its id: all that matters then is whether it changed. */
export async function textOf(objects: ObjectStore, entry: TreeEntry | undefined): Promise<string | undefined> {
  if (!entry) return undefined;
  if (entry.mode === MODE.gitlink || ((await objects.find(entry.id))?.size ?? 0) > LARGEST_TEXT) return `"${entry.id}"`;
  const { content } = await objects.get(entry.id);
  return content.includes(0) ? `"${entry.id}"` : content.toString();
}
