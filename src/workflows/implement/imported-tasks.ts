import { join } from 'node:path';
import { diskSource, type FileSource } from '../../documents/file-source.ts';
import type { Task } from '../../documents/spec.ts';
import { awaitedItems, originOf, sourceFiles, sourceTicks } from '../../documents/task-lists/source-ticks.ts';
import type { Run } from '../../engine/run.ts';
import { writeAtomic } from '../../system/files.ts';
import { oneLine } from '../../system/text.ts';

/** A commit can only tick a list that is committed too, and an agent can only read a document that is. */
export function filesToCommitWith(task: Task): string[] {
  const documents = originOf(task)
    ? task.context.filter(({ kind, path }) => kind === 'instruction' && /\.(?:md|txt)$/i.test(path))
    : [];
  return [...sourceFiles(task), ...documents.map(({ path }) => path)];
}

/** Why each of these Tasks may not start, where a person has yet to do something for it. */
export async function awaitedPersons(tasks: readonly Task[], source: FileSource): Promise<Map<string, string>> {
  const reasons = new Map<string, string>();
  for (const task of tasks) {
    const [item] = await awaitedItems(task, source);
    if (!item) continue;
    const way = item.path ? `mark it done in ${item.path}` : "remove `waits_for` from the Task's frontmatter";
    reasons.set(
      task.id,
      `needs ${item.id} "${oneLine(item.text, 100)}", which is for a person; once it is done, ${way}`,
    );
  }
  return reasons;
}

/** A list that git ignores is in no commit, so it is ticked in the checkout once its Tasks are on the branch. */
export async function tickIgnoredLists(run: Run, tasks: readonly Task[]): Promise<void> {
  const { root, objects } = run.project.repository;
  for (const task of tasks) {
    const [list] = sourceFiles(task);
    if (list === undefined || (await objects.find(`${run.landing.tip}:${list}`))) continue;
    for (const [path, content] of await sourceTicks(task, diskSource(root))) writeAtomic(join(root, path), content);
  }
}
