import { posix } from 'node:path';
import * as v from 'valibot';
import { type DecodedText, encodeText } from '../../system/decode-text.ts';
import type { FileSource } from '../file-source.ts';
import { Problems } from '../problem.ts';
import { relativePath } from '../relative-path.ts';
import type { TaskDocument } from '../task.ts';
import { tickBacklogTask } from './backlog.ts';
import { tickBeads } from './beads.ts';
import { COMPOZY_INDEX, tickCompozyIndex, tickCompozyTask } from './compozy.ts';
import { tickCursorPlan } from './cursor.ts';
import { gsdSummary, summaryOf, tickGsdPlan } from './gsd.ts';
import { tickMarkdownList } from './markdown-list.ts';
import { tickPlan } from './plan-headings.ts';
import { tickRalph } from './ralph.ts';
import { tickStory } from './story.ts';
import { type ItemRef, LIST_FORMATS } from './task-list.ts';
import { tickTaskMaster } from './task-master.ts';

const ITEMS = v.array(v.object({ id: v.string(), text: v.string(), path: v.optional(v.string()) }));
const ORIGIN = v.object({
  format: v.picklist(LIST_FORMATS),
  /** The list's file or folder, from the repository's top. Missing where it lies outside. */
  path: v.optional(v.string()),
  tag: v.optional(v.string()),
  done_as: v.optional(v.string()),
  items: ITEMS,
  /** Items for a person, which must be ticked before the Task may start. */
  waits_for: v.optional(ITEMS),
});

/** Where an imported Task came from: the `imported` key of its frontmatter. */
export type Origin = v.InferOutput<typeof ORIGIN>;

type Imported = Pick<TaskDocument, 'frontmatter'>;

/** The files of the list that a Task was imported from, which its commit ticks. None for any other Task. */
export function sourceFiles(task: Imported): string[] {
  const origin = originOf(task);
  const files = origin ? [...itemsByFile(origin, origin.items).keys()] : [];
  return origin?.format === 'gsd' ? [...files, ...files.map(summaryOf)] : files;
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
export async function sourceTicks(
  task: Imported,
  source: FileSource,
  now = new Date(),
): Promise<Map<string, Uint8Array>> {
  const origin = originOf(task);
  const edits = new Map<string, Uint8Array>();
  if (!origin) return edits;
  for (const [path, items] of itemsByFile(origin, origin.items)) {
    const found = await readAndTick(origin, items, path, source, now);
    if (!found || found.ticked === found.text) continue;
    edits.set(path, encodeText(found.ticked, found.encoding));
    const summary = origin.format === 'gsd' && gsdSummary({ path, text: found.ticked });
    if (summary && !(await source.exists(summaryOf(path)))) edits.set(summaryOf(path), encodeText(summary));
  }
  return edits;
}

/** The items for a person that a Task needs, and that its list does not show as done. */
export async function awaitedItems(task: Imported, source: FileSource): Promise<ItemRef[]> {
  const origin = originOf(task);
  const open: ItemRef[] = [];
  if (!origin) return open;
  for (const item of origin.waits_for ?? []) {
    const [path] = itemsByFile(origin, [item]).keys();
    const found = path === undefined ? undefined : await readAndTick(origin, [item], path, source, new Date());
    if (!found || found.ticked !== found.text) open.push({ ...item, path });
  }
  return open;
}

export function originOf({ frontmatter }: Imported): Origin | undefined {
  return v.is(ORIGIN, frontmatter.fields.imported) ? frontmatter.fields.imported : undefined;
}

function itemsByFile(origin: Origin, items: readonly ItemRef[]): Map<string, ItemRef[]> {
  const files = new Map<string, ItemRef[]>();
  for (const item of items) {
    const { path = origin.path } = item;
    const names = origin.format === 'compozy' ? [posix.basename(`${item.id}.md`), COMPOZY_INDEX] : [''];
    for (const file of names.flatMap((name) => (path && relativePath(posix.join(path, name))) || []))
      files.set(file, [...(files.get(file) ?? []), item]);
  }
  return files;
}

function readAndTick(
  origin: Origin,
  items: readonly ItemRef[],
  path: string,
  source: FileSource,
  now: Date,
): Promise<(DecodedText & { ticked: string }) | undefined> {
  return new Problems(path).attempt(async () => {
    const found = await source.read(path);
    return found && { ...found, ticked: tick(origin, found.text, items, path, now) };
  });
}

/** It changes nothing where the items are done already, or are gone. */
function tick(
  { format, tag, done_as }: Origin,
  text: string,
  items: readonly ItemRef[],
  path: string,
  now: Date,
): string {
  switch (format) {
    case 'task-master':
      return tickTaskMaster(text, items, path, tag);
    case 'compozy':
      if (posix.basename(path) !== COMPOZY_INDEX) return tickCompozyTask(text, path);
      return tickCompozyIndex(
        text,
        items.map(({ id }) => id),
        path,
      );
    case 'plan':
      return tickPlan(text, items, path);
    case 'ralph':
      return tickRalph(text, items, path);
    case 'beads':
      return tickBeads(text, items, path, now);
    case 'cursor':
      return tickCursorPlan(text, items, path);
    case 'gsd':
      return tickGsdPlan(text, items, path);
    case 'backlog':
      return tickBacklogTask(text, path, done_as);
    case 'story':
      return tickStory(text, path);
    default:
      return tickMarkdownList(text, items, path);
  }
}
