import { posix } from 'node:path';
import { RoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';
import type { FileSource } from '../file-source.ts';
import { listOf, parseFrontmatter, setFrontmatter, textOf } from '../frontmatter.ts';
import { splitLines } from '../line-ends.ts';
import { requireFewTasks } from '../manifest.ts';
import { type BlockOf, blocksOf, parseMarkdown, plainLabel } from '../markdown.ts';
import { TASK_TYPES } from '../task.ts';
import type { ListItem, TaskList } from './task-list.ts';
import { whyShelved } from './wording.ts';

export const COMPOZY_INDEX = '_tasks.md';
export const COMPOZY_TASK = /^task_\d+\.md$/i;

/** Reads a folder of `task_NN.md` files, ordered by the index's graph or table and by their own `dependencies`. */
export async function readCompozy(source: FileSource, folder: string): Promise<TaskList> {
  const names = (await source.list(folder)).filter((name) => COMPOZY_TASK.test(name));
  requireFewTasks(names.length, folder);
  names.sort((a, b) => numberIn(a) - numberIn(b));
  const ids = new Map(names.map((name) => [numberIn(name), name.slice(0, -3)]));
  const idOf = (written: string): string => ids.get(numberIn(written)) ?? written;

  const indexPath = posix.join(folder, COMPOZY_INDEX);
  const index = (await source.read(indexPath))?.text ?? '';
  const indexed = new Map([...ids.values()].map((id) => [id, [] as string[]]));
  for (const { from, to } of edgesIn(index, indexPath)) indexed.get(idOf(to))?.push(from);
  const items: ListItem[] = [];
  for (const name of names) {
    const path = posix.join(folder, name);
    const item = readItem((await source.read(path))?.text ?? '', path);
    items.push({ ...item, needs: [...item.needs, ...(indexed.get(item.id) ?? [])].map(idOf) });
  }
  const title = blocksOf(parseMarkdown(index, indexPath), 'heading')[0]?.text ?? '';
  const prd = posix.join(folder, '_prd.md');
  const overview = parseFrontmatter((await source.read(prd))?.text ?? '', prd).body.trim();
  return { format: 'compozy', title, overview, order: 'declared', items, leftOut: [] };
}

export function tickCompozyTask(text: string, file: string): string {
  return readItem(text, file).done ? text : setFrontmatter(text, 'status', 'completed', file);
}

/** An older index repeats each task's status in its table. */
export function tickCompozyIndex(text: string, ids: readonly string[], file: string): string {
  const lines = splitLines(text);
  for (const table of blocksOf(parseMarkdown(text, file), 'table')) {
    const column = columnOf(table, 'status');
    for (const { cells, line } of table.rows) {
      const [status, row] = [cells[column], lines[line - 1]];
      if (!status || !row || !ids.some((id) => numberIn(id) === numberIn(cells[0] ?? ''))) continue;
      const written = row.split('|').map((cell) => (cell.trim() === status ? cell.replace(status, 'completed') : cell));
      lines[line - 1] = written.join('|');
    }
  }
  return lines.join('');
}

function readItem(text: string, path: string): ListItem {
  const { fields, body, present } = parseFrontmatter(text, path);
  const needs = listOf(fields.dependencies);
  if (!present || !needs) {
    throw new RoundfixError(
      'preflight',
      present ? '`dependencies` is not a list of ids' : 'this task has no frontmatter',
      {
        file: path,
        hint: 'Start it with `status`, `title` and any `dependencies: [task_01]`, between two `---` lines.',
      },
    );
  }
  const id = posix.basename(path).slice(0, -3);
  const status = textOf(fields.status).toLowerCase();
  const heading = blocksOf(parseMarkdown(text, path), 'heading')[0]?.text.replace(/^Task [^:]*:\s*/i, '');
  return {
    id,
    text: (textOf(fields.title) || heading || id).replace(/\s+/g, ' '),
    done: ['completed', 'done', 'finished'].includes(status),
    details: body.trim(),
    needs: needs.filter((need) => /\d/.test(need)),
    type: TASK_TYPES.find((type) => type !== 'qa' && type === textOf(fields.type).toLowerCase()),
    skip: whyShelved(status),
  };
}

function edgesIn(index: string, file: string): { from: string; to: string }[] {
  const { graph, schema } = parseFrontmatter(index, file).fields;
  if (textOf(schema).startsWith('spec-tasks/')) {
    throw new RoundfixError('preflight', 'this is a Spec already', {
      file,
      hint: 'It needs no import: `roundfix spec list` shows the Specs that `roundfix implement` can run.',
    });
  }
  const written = isRecord(graph) && Array.isArray(graph.edges) ? graph.edges.filter(isRecord) : [];
  const tabled = blocksOf(parseMarkdown(index, file), 'table').flatMap((table) =>
    table.rows.flatMap(({ cells }) =>
      (cells[columnOf(table, 'dependencies')]?.match(/(?:task_)?\d+/gi) ?? []).map((from) => ({
        from,
        to: cells[0] ?? '',
      })),
    ),
  );
  return [...written.map(({ from, to }) => ({ from: textOf(from), to: textOf(to) })), ...tabled];
}

function columnOf(table: BlockOf<'table'>, name: string): number {
  return table.header.findIndex((header) => plainLabel(header) === name);
}

function numberIn(name: string): number {
  return Number(/\d+/.exec(name)?.[0]);
}
