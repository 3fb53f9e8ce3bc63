import { writeSnapshot } from '../git/commits.ts';
import { fromRefComponent, listRefs, toRefComponent, updateRefs } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import type { Pinned } from '../journal/events.ts';

const PINS = 'refs/roundfix/work';

/** One Run's newest snapshot of one work item. */
export interface Pin {
  ref: string;
  scope: string;
  item: string;
  run: string;
  snapshot: string;
}

export async function pinTree(
  repository: Repository,
  work: Omit<Pin, 'ref' | 'snapshot'> & { base: string; tree: string },
): Promise<Pinned> {
  const { scope, item, run, base, tree } = work;
  const snapshot = await writeSnapshot(repository.objects, tree, [base], `Work on ${item}\n\nRoundfix-Run: ${run}`);
  const ref = [PINS, toRefComponent(scope), toRefComponent(item), run].join('/');
  await updateRefs(repository, new Map([[ref, snapshot]]));
  return { type: 'pinned', item, ref, snapshot };
}

/** The pins of one scope, or of all. Those of one item come oldest first. */
export async function listPins(repository: Repository, scope?: string): Promise<Pin[]> {
  const refs = await listRefs(repository, scope === undefined ? PINS : `${PINS}/${toRefComponent(scope)}`);
  return [...refs].flatMap(([ref, snapshot]) => {
    const [scope, item, run] = ref.slice(PINS.length + 1).split('/');
    return scope && item && run
      ? { ref, scope: fromRefComponent(scope), item: fromRefComponent(item), run, snapshot }
      : [];
  });
}

/** Where a Run's commits wait until they are on the user's branch. */
export function runBranch(runId: string): string {
  return `roundfix/run-${runId}`;
}
