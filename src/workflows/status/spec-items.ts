import { workId } from '../../journal/work-id.ts';
import type { Digest, ItemDigest } from './digest.ts';
import { fromFailure, fromRuns, type StatusItem, totalCost } from './item.ts';

/** The Tasks of a Spec that failed, asked or are running, and the ids of those that are merely not done. */
export function taskItems(runs: readonly Digest[]): { items: StatusItem[]; pending: string[] } {
  const open = new Map<string, { run: Digest; tries: ItemDigest[] } | undefined>();
  for (const run of runs) {
    // A Run that reaches this far on another branch has started the Spec anew.
    if (run.planned.length > 0 && run.branch !== runs.at(-1)?.branch) continue;
    for (const { item, done } of run.planned) {
      if (done) open.delete(item);
      else open.set(item, open.get(item));
    }
    for (const item of run.items) {
      if (item.status === 'completed') open.delete(item.key);
      else open.set(item.key, { run, tries: [...(open.get(item.key)?.tries ?? []), item] });
    }
  }

  const items: StatusItem[] = [];
  const pending: string[] = [];
  for (const [key, tried] of open) {
    const task = tried?.tries.at(-1);
    if (!tried || !task || (task.status !== 'failed' && tried.run.ended)) {
      pending.push(key);
      continue;
    }
    const { run, tries } = tried;
    const id = workId(run.scope, key);
    const title = `${run.scope.slice('spec:'.length)}/${key}: ${task.title}`;
    const commits = run.items.flatMap(({ commit }) => commit ?? []);
    const standing =
      task.status === 'failed'
        ? { ...fromFailure(id, task), commits: run.ended && task.reason !== 'blocked' ? commits : undefined }
        : ({ state: 'running', latest: run.latest?.[key], next: `roundfix attach ${run.id}` } as const);
    items.push({ id, title, ...fromRuns(runs, run), cost: totalCost(tries), work: [task], ...standing });
  }
  return { items, pending };
}
