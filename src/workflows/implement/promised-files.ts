import { filesToCreate } from '../../documents/files-to-create.ts';
import type { Task } from '../../documents/spec.ts';
import { originOf } from '../../documents/task-lists/source-ticks.ts';
import type { Candidate } from '../../engine/work-item.ts';
import type { ObjectStore } from '../../git/objects.ts';
import { diffTrees } from '../../git/trees.ts';
import { someOf } from '../../system/text.ts';

/** A doubt about the files that a Task's own words say to create, and that do not exist. */
export async function missingFiles(objects: ObjectStore, task: Task, { tree, changes }: Candidate): Promise<string[]> {
  const sentences = originOf(task)?.items.map(({ text }) => text) ?? [task.title.replace(/^Task \w+: /, '')];
  // The report has a line of its own for those under `## Context`.
  const listed = task.context.map(({ path }) => path);
  const named = [...new Set(sentences.flatMap(filesToCreate))].filter((path) => !listed.includes(path));
  // A list may leave out the folders above, as those of one package in a monorepo.
  const lacking = (paths: readonly string[], files: readonly { path: string }[]): string[] =>
    paths.filter((wanted) => !files.some(({ path }) => `/${path}/`.includes(`/${wanted}/`)));
  const untouched = lacking(named, changes);
  const missing = untouched.length > 0 ? lacking(untouched, await diffTrees(objects, undefined, tree)) : [];
  if (missing.length === 0) return [];
  return [`the Task says to create ${someOf(missing)}, which ${missing.length > 1 ? 'do' : 'does'} not exist`];
}
