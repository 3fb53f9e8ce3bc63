import type { ObjectStore } from '../../git/objects.ts';
import { diffTrees, editTree } from '../../git/trees.ts';
import { reachAt } from '../../toolchains/check-scripts.ts';
import { matcherOf } from '../../toolchains/file-kinds.ts';
import { splitHalves } from '../changes/split-changes.ts';

/** The tree of `source` with the judging half of `tests`, as the check `command` and `verification.test_paths` define it. */
export async function withTestsOf(
  objects: ObjectStore,
  source: string,
  tests: string,
  command: string,
  testPaths: readonly string[] = [],
): Promise<string> {
  const changes = await diffTrees(objects, source, tests);
  const reaches = [await reachAt(objects, source, command), await reachAt(objects, tests, command)];
  const { toTestsOnly } = await splitHalves(objects, source, changes, reaches, await matcherOf(testPaths));
  return editTree(objects, source, toTestsOnly);
}
