import { isRecord } from '../../system/is-record.ts';
import { bodyOffset, type Fields, parseFrontmatter, textOf } from '../frontmatter.ts';
import { requireFewTasks } from '../manifest.ts';
import { scalarsOf, withValues } from './json.ts';
import { findItem, type ItemRef, type ListItem, type TaskList } from './task-list.ts';
import { meansDone, whyShelved } from './wording.ts';

type Todo = ListItem & { place: (string | number)[] };

/** Reads the `todos` in a Cursor plan's frontmatter. Its prose reaches the agent as Context. */
export function readCursorPlan(text: string, file: string): TaskList {
  const { fields } = parseFrontmatter(text, file);
  const items = todosIn(text, file);
  requireFewTasks(items.length, file);
  const [title, overview] = [textOf(fields.name), textOf(fields.overview)];
  return { format: 'cursor', title, overview, order: 'written', items, leftOut: [] };
}

export function tickCursorPlan(text: string, wanted: readonly ItemRef[], file: string): string {
  const todos = todosIn(text, file);
  const open = wanted.flatMap((ref) => findItem(todos, ref) ?? []).filter(({ done }) => !done);
  const edits = open.map(({ place }) => ({ path: place, values: { status: 'completed' } }));
  // The frontmatter is a YAML document that its closing `---` ends.
  const end = text.lastIndexOf('---', bodyOffset(text, file) - 3);
  return withValues(text.slice(0, end), edits) + text.slice(end);
}

/** None is dropped, since a tick finds an entry by its position. */
function entriesOf(list: unknown): Fields[] {
  return Array.isArray(list) ? list.map((entry) => (isRecord(entry) ? entry : { content: entry })) : [];
}

/** A large plan groups its todos in `phases`. */
function todosIn(text: string, file: string): Todo[] {
  const { fields } = parseFrontmatter(text, file);
  const groups = [
    { todos: fields.todos, path: ['todos'], phase: undefined },
    ...entriesOf(fields.phases).map(({ todos, name }, at) => ({
      todos,
      path: ['phases', at, 'todos'],
      phase: textOf(name),
    })),
  ];
  const placed = groups.flatMap(({ todos, path, phase }) =>
    entriesOf(todos).map((todo, at) => ({ todo, phase, place: [...path, at] })),
  );
  return placed.map(({ todo, phase, place }, index) => {
    const [title = '', ...more] = textOf(todo.content).split('\n');
    const status = textOf(todo.status);
    return {
      id: textOf(todo.id) || String(index + 1),
      text: title.trim(),
      done: meansDone(status),
      details: more.join('\n').trim(),
      surroundings: phase && `Part of: ${phase}`,
      needs: scalarsOf(todo.dependencies),
      phase,
      skip: title === '' ? 'it has no text' : whyShelved(status),
      place,
    };
  });
}
