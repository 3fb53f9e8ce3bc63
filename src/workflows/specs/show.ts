import { located } from '../../documents/problem.ts';
import { loadSpec, type Spec, type Task } from '../../documents/spec.ts';
import { findSpec } from '../../documents/spec-location.ts';
import { awaitedItems } from '../../documents/task-lists/source-ticks.ts';
import type { Invocation } from '../../system/invocation.ts';
import { openSpecStore } from './spec-store.ts';

export interface ShownSpec {
  spec: Spec;
  archived: boolean;
  /** All of its Tasks, or only the ready ones. */
  tasks: Task[];
}

export async function showSpec(invocation: Invocation, name: string, readyOnly: boolean): Promise<ShownSpec> {
  const { layout, source } = await openSpecStore(invocation);
  const { folder, archived } = findSpec(layout, name, invocation.cwd);
  const spec = await loadSpec(source, folder);
  for (const warning of spec.warnings) invocation.note(`warning: ${located(warning)}`);
  if (!readyOnly) return { spec, archived, tasks: spec.tasks };
  const tasks: Task[] = [];
  for (const task of archived ? [] : readyTasks(spec))
    if ((await awaitedItems(task, source)).length === 0) tasks.push(task);
  return { spec, archived, tasks };
}

/** The unfinished Tasks whose needs are all completed. */
function readyTasks({ tasks }: Spec): Task[] {
  const completed = new Set(tasks.filter(({ status }) => status === 'completed').map(({ id }) => id));
  return tasks.filter(({ id, needs }) => !completed.has(id) && needs.every((need) => completed.has(need)));
}
