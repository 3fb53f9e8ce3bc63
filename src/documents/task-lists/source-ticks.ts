import { posix } from 'node:path';
import * as v from 'valibot';
import { encodeText } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { FileSource } from '../file-source.ts';
import { relativePath } from '../relative-path.ts';
import type { TaskDocument } from '../task.ts';
import { COMPOZY_INDEX, tickCompozyIndex, tickCompozyTask } from './compozy.ts';
import { tickMarkdownList } from './markdown-list.ts';
import { LIST_FORMATS } from './task-list.ts';
import { tickTaskMaster } from './task-master.ts';

const ORIGIN = v.object({
  format: v.picklist(LIST_FORMATS),
  /** The list, or a Compozy list's folder, from the repository's top. Missing where it lies outside. */
  path: v.optional(v.string()),
  tag: v.optional(v.string()),
  items: v.array(v.object({ id: v.string(), text: v.string() })),
});

/** Where an imported Task came from: the `imported` key of its frontmatter. */
export type Origin = v.InferOutput<typeof ORIGIN>;

type Imported = Pick<TaskDocument, 'frontmatter'>;

/** The files of the list that a Task was imported from, which its commit ticks. None for any other Task. */
export function sourceFiles(task: Imported): string[] {
  return [...tickers(task).keys()];
}

/** Those of them that are Roundfix's alone to edit. A Task that names one, such as a README, may have work to do in it. */
export function listsToTick(task: Imported): string[] {
  const titles = originOf(task)?.items.map(({ text }) => text.toLowerCase()) ?? [];
  const isNamed = (path: string): boolean => titles.some((title) => title.includes(posix.basename(path).toLowerCase()));
  return sourceFiles(task).filter((path) => !isNamed(path));
}

/**
 * Those files as `source` has them, with the Task's items ticked. The list is the user's: where it is gone or can no
 * longer be read, the Task lands without its tick.
 */
export async function sourceTicks(task: Imported, source: FileSource): Promise<Map<string, Uint8Array>> {
  const edits = new Map<string, Uint8Array>();
  for (const [path, tick] of tickers(task)) {
    try {
      const found = await source.read(path);
      const ticked = found && tick(found.text);
      if (found && ticked && ticked !== found.text) edits.set(path, encodeText(ticked, found.encoding));
    } catch (error) {
      if (!(error instanceof RoundfixError && error.kind === 'preflight')) throw error;
    }
  }
  return edits;
}

export function originOf({ frontmatter }: Imported): Origin | undefined {
  return v.is(ORIGIN, frontmatter.fields.imported) ? frontmatter.fields.imported : undefined;
}

function tickers(task: Imported): Map<string, (text: string) => string> {
  const origin = originOf(task);
  const path = origin?.path ? relativePath(origin.path) : undefined;
  if (!origin || path === undefined) return new Map();
  const { format, items, tag } = origin;
  if (format === 'task-master') return new Map([[path, (text) => tickTaskMaster(text, items, path, tag)]]);
  if (format !== 'compozy') return new Map([[path, (text) => tickMarkdownList(text, items, path)]]);

  const ids = items.map(({ id }) => id);
  const index = posix.join(path, COMPOZY_INDEX);
  const files = ids.map((id) => posix.join(path, posix.basename(`${id}.md`)));
  const ticks = new Map(files.map((file) => [file, (text: string) => tickCompozyTask(text, file)]));
  return ticks.set(index, (text) => tickCompozyIndex(text, ids, index));
}
