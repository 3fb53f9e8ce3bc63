import type { TaskType } from '../task.ts';

export const LIST_FORMATS = ['spec-kit', 'kiro', 'openspec', 'task-master', 'compozy', 'checklist'] as const;

export type ListFormat = (typeof LIST_FORMATS)[number];

/** Enough to find an item again, after its list has been edited. */
export interface ItemRef {
  /** As written, or its position where the list numbers nothing. */
  id: string;
  /** Its title: one line, without id, tags or dependencies. */
  text: string;
}

export interface ListItem extends ItemRef {
  done: boolean;
  /** All else that the list says of it, as Markdown. */
  details: string;
  /** The ids of the items that it says it depends on. */
  needs: string[];
  /** The top-level section that it is in. */
  phase?: string;
  /** Where it stands says that it writes tests: before their code (`first`), or at an unstated time. */
  amongTests?: 'first' | 'unstated';
  /** Neighbours with the same value may run side by side. */
  alongside?: string;
  type?: TaskType;
  /** Why it is no work for an agent, where it is not. */
  skip?: string;
}

export interface LeftOut extends ItemRef {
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
}
