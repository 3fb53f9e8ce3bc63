import type { TaskType } from '../task.ts';

export const LIST_FORMATS = [
  'spec-kit',
  'kiro',
  'openspec',
  'task-master',
  'compozy',
  'checklist',
  'plan',
  'ralph',
  'beads',
  'cursor',
  'gsd',
  'backlog',
  'story',
  'github',
] as const;

export type ListFormat = (typeof LIST_FORMATS)[number];

/** Enough to find an item again, after its list has been edited. */
export interface ItemRef {
  /** As written, or its position where the list numbers nothing. */
  id: string;
  /** Its title: one line, without id, tags or dependencies. */
  text: string;
  /** Its own file, where the list is a folder. */
  path?: string;
}

export interface ListItem extends ItemRef {
  done: boolean;
  /** All else that the list says of it, as Markdown. */
  details: string;
  /** What its parents and sections say. */
  surroundings?: string;
  criteria?: string[];
  /** The ids of the items that it says it depends on. */
  needs: string[];
  /** The id of the item that it is a part of. */
  parent?: string;
  /** The top-level section that it is in. */
  phase?: string;
  /** Where it stands says that it writes tests: before their code (`first`), or at an unstated time. */
  amongTests?: 'first' | 'unstated';
  /** Neighbours with the same value may run side by side. */
  alongside?: string;
  type?: TaskType;
  /** Its type, label or section says that it takes a person. */
  forPerson?: boolean;
  /** Why it is no work for an agent, where it is not. */
  skip?: string;
}

export interface LeftOut {
  id: string;
  text: string;
  why: string;
}

/** Another tool's task list, in the one shape that all of them are read into. */
export interface TaskList {
  format: ListFormat;
  title: string;
  /** The prose that introduces it. */
  overview: string;
  /** `written`: each item follows the one above it. `declared`: only `needs` orders them. */
  order: 'written' | 'declared';
  items: ListItem[];
  /** What it holds besides items, and is not imported. */
  leftOut: LeftOut[];
  /** The Task Master tag that was read. */
  tag?: string;
  /** The status that means done, where the list's owner chooses it. */
  doneAs?: string;
}

/** One of the files of a list. */
export interface ListFile {
  path: string;
  text: string;
}

/** The item that `ref` meant. Its title counts for more than its id, since lists get renumbered. */
export function findItem<Item extends ItemRef>(items: readonly Item[], ref: ItemRef): Item | undefined {
  const same = items.filter(({ text }) => text === ref.text);
  return (same.length > 0 ? same : items).find(({ id }) => id === ref.id) ?? same[0];
}

export function paragraphs(...parts: readonly (string | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Compares names as people count: `2.9` comes before `2.10`. */
export function byNumber(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}
