import { writeSnapshot } from '../../git/commits.ts';
import type { Repository } from '../../git/repository.ts';
import { treeOf } from '../../git/trees.ts';
import { checkoutTree } from '../../git/uncommitted.ts';

/** The working tree as a commit on `head`, which no ref keeps; `head` itself where nothing is uncommitted. */
export async function commitWorkingTree(repository: Repository, head: string): Promise<{ id: string; tree: string }> {
  const { objects } = repository;
  const tree = await checkoutTree(repository, head);
  const isClean = tree === (await treeOf(objects, head));
  return { id: isClean ? head : await writeSnapshot(objects, tree, [head], 'Uncommitted changes'), tree };
}
