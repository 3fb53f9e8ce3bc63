import type { ObjectStore } from '../../git/objects.ts';
import { type Change, textOf } from '../../git/trees.ts';

/** A file as it was and as it is. A side is missing where the file is. */
export interface Versions {
  path: string;
  before?: string;
  after?: string;
}

export async function versionsOf(objects: ObjectStore, change: Change): Promise<Versions> {
  const [before, after] = await Promise.all([textOf(objects, change.before), textOf(objects, change.after)]);
  return { path: change.path, before, after };
}
