import type { Project } from '../../engine/project.ts';
import { needsLook } from '../../gate/verdict.ts';
import { patchDiffstat } from '../../git/diffstat.ts';
import { shortId, workId } from '../../journal/work-id.ts';
import { listFolder } from '../../system/files.ts';
import type { Invocation } from '../../system/invocation.ts';
import { shellQuote } from '../../system/text.ts';
import type { Digest } from './digest.ts';
import { fromRuns, type StatusItem, totalCost } from './item.ts';

/** A held job keeps its own id, and gives way to `others` while it is at work again. */
export async function patchItems(
  { repository, stateDir }: Project,
  digests: readonly Digest[],
  others: readonly StatusItem[],
  { note }: Invocation,
): Promise<StatusItem[]> {
  if (!listFolder(stateDir).some((name) => name.endsWith('.patch'))) return [];
  const { listPatches } = await import('../../engine/held-patches.ts');
  const checkouts = [...new Set([repository.root, ...digests.map(({ checkout }) => checkout)])];
  const patches = checkouts.flatMap((checkout, index) =>
    listPatches(stateDir, checkout, index === 0 ? note : () => {}).map((patch) => ({ ...patch, checkout })),
  );
  const items: StatusItem[] = [];
  for (const { name, path, state, label, why, subject, time, checkout, run: runId } of patches) {
    const run = digests.find(({ id }) => id === runId);
    const id = run?.job ? workId(run.scope) : shortId(name);
    if (state !== 'held' || [...others, ...items].some((item) => item.id === id)) continue;
    const runs = digests.filter((each) => (run?.job ? each.scope === run.scope : each === run));
    const work = runs.flatMap((each) => each.items.filter(({ status }) => status === 'completed'));
    const there = checkout === repository.root ? '' : `cd ${shellQuote(checkout)} && `;
    items.push({
      ...(run ? fromRuns(runs, run) : { runs, cost: totalCost([]) }),
      id,
      state: needsLook(label) ? 'look' : 'ready',
      title: run?.job?.title ?? `A held patch for ${subject}`,
      why: needsLook(label) ? why : undefined,
      said: work.flatMap(({ said }) => said ?? []).join('\n\n') || undefined,
      label: label ?? undefined,
      changes: (run?.job ? undefined : run?.ended?.changes) ?? (await patchDiffstat(repository, path)),
      branch: undefined,
      next: `${there}roundfix repair --${needsLook(label) ? 'show' : 'apply'} ${name}`,
      stamp: name,
      updated: time,
      work: work.slice(-1),
    });
  }
  return items;
}
