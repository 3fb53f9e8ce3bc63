import type { Task } from '../documents/spec.ts';
import { oneLine } from '../system/text.ts';
import type { ListedSpec } from '../workflows/specs/list.ts';
import type { ShownSpec } from '../workflows/specs/show.ts';
import { aligned } from './table.ts';

const STATUS_STYLES = {
  completed: 'fill:#d3f2d9,stroke:#2a7d3b,color:#000',
  in_progress: 'fill:#fdf0c4,stroke:#9a7400,color:#000',
  failed: 'fill:#fbd9d7,stroke:#b3261e,color:#000',
};

export function specDocument({ spec, archived, tasks }: ShownSpec): object {
  return {
    schema: 'roundfix-spec/v1',
    slug: spec.slug,
    path: spec.folder,
    archived,
    qa: spec.qa.kind === 'task' ? spec.qa.id : spec.qa.kind === 'declined' ? 'declined' : null,
    requires: spec.requires,
    tasks: tasks.map(({ id, title, type, status, needs, verification, context }) => ({
      id,
      title,
      type,
      status,
      needs,
      verification,
      context: context.map(({ kind, path }) => ({ kind, path })),
    })),
  };
}

export function specView({ spec, archived, tasks }: ShownSpec): string {
  const completed = spec.tasks.filter(({ status }) => status === 'completed').length;
  const rows = tasks.map(({ id, status, type, title, needs }) => [
    id,
    status,
    type,
    title + (needs.length > 0 ? ` (needs ${needs.join(', ')})` : ''),
  ]);
  return [
    `Spec ${oneLine(spec.slug)}${archived ? ' (archived)' : ''}: ${completed} of ${spec.tasks.length} Task(s) completed`,
    ...(rows.length > 0 ? aligned(rows) : ['No Task is ready.']),
    ...(spec.qa.kind === 'declined' ? [`QA declined: ${oneLine(spec.qa.reason)}`] : []),
    ...(spec.requires.length > 0 ? [`Requires: ${oneLine(spec.requires.join(', '))}`] : []),
  ].join('\n');
}

/** A job matrix for GitHub Actions. It may hold no other key, so it names no schema. */
export function matrixView({ tasks }: ShownSpec): string {
  return JSON.stringify({ include: tasks.map(({ id }) => ({ task: id })) });
}

export function mermaidView({ tasks }: ShownSpec): string {
  // An id is free-form, and Mermaid's are not.
  const names = new Map(tasks.map(({ id }, index) => [id, /^task_\w+$/.test(id) ? id : `n${index + 1}`]));
  const escaped = (text: string): string => oneLine(text).replace(/["#&<>`]/g, (mark) => `#${mark.charCodeAt(0)};`);
  const node = ({ id, title, status }: Task): string =>
    `${names.get(id)}["${escaped(`${id}: ${title}`)}"]${status === 'pending' ? '' : `:::${status}`}`;
  const edges = ({ id, needs }: Task): string[] =>
    needs.filter((need) => names.has(need)).map((need) => `${names.get(need)} --> ${names.get(id)}`);
  const styles = Object.entries(STATUS_STYLES).map(([status, style]) => `classDef ${status} ${style}`);
  return ['flowchart TD', ...tasks.map(node), ...tasks.flatMap(edges), ...styles].join('\n  ');
}

export function specListView(specs: readonly ListedSpec[]): string {
  if (specs.length === 0) return 'No Specs found. Start one with `roundfix spec new <slug>`.';
  const rows = specs.map(({ slug, state, tasks, completed, failed, qa, problem }) => {
    const remarks = [failed > 0 && `${failed} failed`, qa !== 'none' && `qa ${qa}`, problem];
    return [slug, state, `${completed}/${tasks}`, remarks.filter(Boolean).join(', ')];
  });
  return aligned(rows).join('\n');
}
