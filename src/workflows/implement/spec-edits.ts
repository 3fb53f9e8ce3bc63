import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { treeSource } from '../../documents/file-source.ts';
import { parseTask } from '../../documents/task.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists } from '../../system/files.ts';
import { listFiles } from '../../system/list-files.ts';
import { someOf } from '../../system/text.ts';
import type { ImplementPlan } from './plan.ts';

/** Returns a function that names the Spec's documents which have been edited, added or removed in the checkout since. */
export function watchSpec({ project, location, destination, request }: ImplementPlan): () => string[] {
  // A plan that was made from a commit owes nothing to the checkout.
  if (!destination.inCheckout && request.branch === undefined) return () => [];
  const folder = join(project.repository.root, location.folder);
  const read = (): Map<string, string | undefined> => {
    const names = listFiles(folder).filter((name) => /(^|\/)[^./][^/]*\.(md|markdown)$/i.test(name));
    return new Map(names.map((name) => [name, ifExists(() => readFileSync(join(folder, name), 'latin1'))]));
  };
  const before = read();
  return () => {
    const after = read();
    return [...new Set([...before.keys(), ...after.keys()])].filter((name) => before.get(name) !== after.get(name));
  };
}

/** A Task is completed only if a commit says so. With nothing left to do, no Run would commit the Spec. */
export async function refuseUncommittedCompletion({
  project,
  tasks,
  start,
  destination,
}: ImplementPlan): Promise<void> {
  const unproven: string[] = [];
  for (const { path } of tasks.filter((task) => start.uncommitted.includes(task.path))) {
    const committed = destination.head && (await treeSource(project.repository.objects, destination.head).read(path));
    if (!committed || parseTask(committed.text, path).status !== 'completed') unproven.push(path);
  }
  if (unproven.length === 0) return;
  throw new RoundfixError('preflight', `${someOf(unproven)} says \`status: completed\`, but no commit does`, {
    hint: 'If the work is done, commit it with that file. If not, set the status back to `pending`.',
  });
}
