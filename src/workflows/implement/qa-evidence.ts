import type { ObjectStore } from '../../git/objects.ts';
import { type Change, MODE } from '../../git/trees.ts';

// PNG, JPEG, GIF and WebP, for screenshots; and UTF-16, which is text with zero bytes in it.
const KEPT_SIGNATURES = /^(?:89504e470d0a1a0a|ffd8ff|47494638|52494646.{8}57454250|fffe|feff)/;
const LARGEST_BYTES = 8 * 2 ** 20;
const SNIFFED_BYTES = 8000;

/** What among a QA commit's files is no evidence, and why: a nested repository, a binary, or something huge. */
export async function unfitEvidence(objects: ObjectStore, changes: readonly Change[]): Promise<string[]> {
  const unfit: string[] = [];
  for (const { path, after } of changes) {
    if (!after) continue;
    if (after.mode === MODE.gitlink) unfit.push(`${path} is a nested git repository`);
    else if (((await objects.find(after.id))?.size ?? 0) > LARGEST_BYTES) unfit.push(`${path} is larger than 8 MiB`);
    else if (isBinary((await objects.get(after.id)).content)) unfit.push(`${path} is a binary`);
  }
  return unfit;
}

function isBinary(content: Buffer): boolean {
  return content.subarray(0, SNIFFED_BYTES).includes(0) && !KEPT_SIGNATURES.test(content.toString('hex', 0, 12));
}
