import * as v from 'valibot';
import { RoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';
import { someOf } from '../../system/text.ts';
import { requireFewTasks } from '../manifest.ts';
import { parseJson, withValues } from './json.ts';
import { findItem, type ItemRef, type ListItem, type TaskList } from './task-list.ts';
import { whyShelved } from './wording.ts';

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
const isShelved = ({ status }: { status: string }): boolean => whyShelved(status) !== undefined;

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
      skip: whyShelved(task.status),
    }),
  );
  const leftOut = otherTags.map((name) => ({ id: name, text: 'another tag', why: `import it with --tag ${name}` }));
  return { format: 'task-master', title: '', overview: '', order: 'declared', items, leftOut, tag };
}

/** Sets `wanted` and their open subtasks to `done`. Every other byte stays. */
export function tickTaskMaster(text: string, wanted: readonly ItemRef[], file: string, wantedTag?: string): string {
  const { tasks, tag } = readTag(text, file, wantedTag);
  const titled = tasks.map((task, index) => ({ ...task, index, text: titleOf(task) }));
  const paths = wanted.flatMap((ref) => {
    const task = findItem(titled, ref);
    if (!task || isDone(task)) return [];
    const path = [...(tag === undefined ? [] : [tag]), 'tasks', task.index];
    const open = task.subtasks.flatMap((sub, index) => (isDone(sub) || isShelved(sub) ? [] : [index]));
    return [path, ...open.map((index) => [...path, 'subtasks', index])];
  });
  return withValues(
    text,
    paths.map((path) => ({ path, values: { status: 'done' } })),
  );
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
  const found = issue.input === undefined ? 'is missing' : `is ${issue.received}, where it has ${issue.expected}`;
  throw new RoundfixError('preflight', `this is not as Task Master writes it: tasks.${v.getDotPath(issue)} ${found}`, {
    file,
    hint: 'Change that value, or have an agent draft a Spec from the file with `roundfix spec new <slug> --from <file>`.',
  });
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
