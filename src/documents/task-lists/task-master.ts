import * as v from 'valibot';
import { isScalar, parseDocument } from 'yaml';
import { RoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';
import { someOf } from '../../system/text.ts';
import { countLineEnds } from '../line-ends.ts';
import { requireFewTasks } from '../manifest.ts';
import type { ItemRef, ListItem, TaskList } from './task-list.ts';

const id = v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.trim());
const prose = v.pipe(
  v.nullish(v.union([v.string(), v.array(v.string())]), ''),
  v.transform((written) => [written].flat().join('\n').trim()),
);
const described = {
  title: prose,
  status: v.pipe(prose, v.toLowerCase()),
  description: prose,
  details: prose,
  testStrategy: prose,
  acceptanceCriteria: prose,
};
const TASKS = v.array(
  v.object({
    id,
    ...described,
    dependencies: v.nullish(v.array(id), []),
    subtasks: v.nullish(v.array(v.object(described)), []),
  }),
);

type Task = v.InferOutput<typeof TASKS>[number];

const isDone = ({ status }: { status: string }): boolean => status === 'done' || status === 'completed';
const isShelved = ({ status }: { status: string }): boolean => /^(?:cancell?ed|deferred)$/.test(status);

/** Reads one tag of a `tasks.json`: `wantedTag`, or else `master`, or else the only one. */
export function readTaskMaster(text: string, file: string, wantedTag?: string): TaskList {
  const { tasks, tag, otherTags } = readTag(text, file, wantedTag);
  const ids = new Set(tasks.map((task) => task.id));
  // `21.4` is a subtask, and so a part of task 21.
  const owner = (need: string): string => (ids.has(need) ? need : (need.split('.')[0] ?? need));
  const items = tasks.map(
    (task): ListItem => ({
      id: task.id,
      text: titleOf(task),
      done: isDone(task),
      details: [...paragraphsOf(task), ...task.subtasks.map(subtaskText)].join('\n\n'),
      needs: task.dependencies.map(owner).filter((need) => need !== task.id),
      skip: isShelved(task) ? `it is ${task.status}` : undefined,
    }),
  );
  const leftOut = otherTags.map((name) => ({ id: name, text: 'another tag', why: `import it with --tag ${name}` }));
  return { format: 'task-master', title: '', overview: '', order: 'declared', items, leftOut, tag };
}

/** Sets `wanted` and their open subtasks to `done`. Every other byte stays. */
export function tickTaskMaster(text: string, wanted: readonly ItemRef[], file: string, wantedTag?: string): string {
  const { tasks, tag } = readTag(text, file, wantedTag);
  // JSON is YAML, and that parser knows where each value stands.
  const document = parseDocument(text, { uniqueKeys: false });
  const ranges = wanted.flatMap((ref) => {
    const same = tasks.filter((task) => titleOf(task) === ref.text);
    const task = (same.length > 0 ? same : tasks).find((one) => one.id === ref.id) ?? same[0];
    if (!task) return [];
    const path = [...(tag === undefined ? [] : [tag]), 'tasks', tasks.indexOf(task)];
    const open = task.subtasks.flatMap((sub, index) => (isDone(sub) || isShelved(sub) ? [] : [['subtasks', index]]));
    return [...(isDone(task) ? [] : [[]]), ...open].flatMap((part) => {
      const status = document.getIn([...path, ...part, 'status'], true);
      return isScalar(status) && status.range ? [status.range] : [];
    });
  });
  ranges.sort((a, b) => b[0] - a[0]);
  return ranges.reduce((edited, [start, end]) => `${edited.slice(0, start)}"done"${edited.slice(end)}`, text);
}

function readTag(text: string, file: string, wanted?: string): { tasks: Task[]; tag?: string; otherTags: string[] } {
  const data = parseJson(text, file);
  const tasksIn = (value: unknown): unknown[] | undefined =>
    isRecord(value) && Array.isArray(value.tasks) ? value.tasks : undefined;
  const tagged = new Map(Object.entries(isRecord(data) ? data : {}).filter(([, value]) => tasksIn(value)));
  const tags = [...tagged.keys()];
  const tag = tags.length === 0 && wanted === 'master' ? undefined : (wanted ?? (tags.length > 1 ? 'master' : tags[0]));
  const written = tasksIn(tag === undefined ? data : tagged.get(tag));
  if (!written) {
    throw new RoundfixError('preflight', tag ? `there is no tag "${tag}"` : 'this JSON has no `tasks` list', {
      file,
      hint: tags.length > 0 ? `Pass --tag with one of: ${someOf(tags, 20)}.` : "Name Task Master's tasks.json.",
    });
  }
  requireFewTasks(written.length, file);
  const parsed = v.safeParse(TASKS, written, { abortEarly: true });
  if (parsed.success) return { tasks: parsed.output, tag, otherTags: tags.filter((name) => name !== tag) };
  const [issue] = parsed.issues;
  throw new RoundfixError('preflight', `tasks.${v.getDotPath(issue)}: ${issue.message}`, {
    file,
    hint: 'Mend that value, then try again.',
  });
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const offset = /position (\d+)/.exec(message)?.[1];
    const line = offset === undefined ? undefined : 1 + countLineEnds(text.slice(0, Number(offset)));
    throw new RoundfixError('preflight', `invalid JSON: ${message}`, { file, line, hint: 'Mend it, then try again.' });
  }
}

function titleOf(task: Task): string {
  return (task.title || task.description || `Task ${task.id}`).replace(/\s+/g, ' ');
}

function paragraphsOf({ description, details, acceptanceCriteria, testStrategy }: Task['subtasks'][number]): string[] {
  return [
    description,
    details,
    acceptanceCriteria && `Acceptance criteria:\n${acceptanceCriteria}`,
    testStrategy && `Test strategy:\n${testStrategy}`,
  ].filter(Boolean);
}

function subtaskText(subtask: Task['subtasks'][number]): string {
  const heading = `- [${isDone(subtask) ? 'x' : ' '}] ${subtask.title}${isShelved(subtask) ? ` (${subtask.status})` : ''}`;
  return [heading, ...paragraphsOf(subtask).map((paragraph) => paragraph.replace(/^/gm, '  '))].join('\n\n');
}
