import { rmSync } from 'node:fs';
import { join } from 'node:path';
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
  await updateOwnRefs(repository, new Map([[ref, snapshot]]));
  return { type: 'pinned', item, ref, snapshot };
}

/** Deletes pins and Run Branches. */
export function deleteOwnRefs(repository: Repository, refs: Iterable<string>): Promise<void> {
  return updateOwnRefs(repository, new Map([...refs].map((ref) => [ref, undefined])));
}

/** Only the holder of a scope's lock writes its refs, so a git lock on one was left by a crash. */
function updateOwnRefs(repository: Repository, updates: ReadonlyMap<string, string | undefined>): Promise<void> {
  for (const ref of updates.keys()) rmSync(join(repository.commonDir, `${ref}.lock`), { force: true });
  return updateRefs(repository, updates);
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
