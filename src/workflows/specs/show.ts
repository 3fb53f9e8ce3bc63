import { located } from '../../documents/problem.ts';
import { loadSpec, type Spec, type Task } from '../../documents/spec.ts';
import { findSpec } from '../../documents/spec-location.ts';
import { readyTasks } from '../../documents/spec-standing.ts';
import type { Invocation } from '../../system/invocation.ts';
import { openLibrary } from './library.ts';

export interface ShownSpec {
  spec: Spec;
  archived: boolean;
  /** All of its Tasks, or only the ready ones. */
  tasks: Task[];
}

export async function showSpec(invocation: Invocation, name: string, readyOnly: boolean): Promise<ShownSpec> {
  const { shelf, source } = await openLibrary(invocation);
  const { folder, archived } = findSpec(shelf, name, invocation.cwd);
  const spec = await loadSpec(source, folder);
  for (const warning of spec.warnings) invocation.note(`warning: ${located(warning)}`);
  return { spec, archived, tasks: !readyOnly ? spec.tasks : archived ? [] : readyTasks(spec) };
}
