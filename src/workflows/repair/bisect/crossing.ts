import type { ObjectStore } from '../../../git/objects.ts';
import { diffTrees, editTree } from '../../../git/trees.ts';

const JUDGING = /(^|\/)(tests?|specs?|__tests__|__snapshots__|fixtures)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$/;

/** The tree of `source`, with the judging files of `tests`. */
export async function withTestsOf(
  objects: ObjectStore,
  source: string,
  tests: string,
  command: string,
): Promise<string> {
  const changes = await diffTrees(objects, source, tests);
  const judging = changes.filter(({ path }) => JUDGING.test(path) || command.includes(path));
  return editTree(objects, source, new Map(judging.map(({ path, after }) => [path, after])));
}
