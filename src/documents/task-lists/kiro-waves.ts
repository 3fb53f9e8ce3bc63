import * as v from 'valibot';
import { RoundfixError } from '../../system/errors.ts';
import type { BlockOf } from '../markdown.ts';
import type { ListItem } from './task-list.ts';

const GRAPH = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ waves: v.array(v.object({ tasks: v.array(v.union([v.string(), v.number()])) })) }),
);

/** `items` in the order of Kiro's dependency graph, where the list has one. A wave's items may run side by side. */
export function inWaves(items: readonly ListItem[], fences: readonly BlockOf<'code'>[], file: string): ListItem[] {
  const fence = fences.find(({ text }) => text.includes('"waves"'));
  if (!fence) return [...items];
  const graph = v.safeParse(GRAPH, fence.text);
  if (!graph.success) {
    throw new RoundfixError('preflight', `the dependency graph cannot be read: ${graph.issues[0].message}`, {
      file,
      line: fence.line,
      hint: 'Mend it, or remove it to import the tasks in the order they are written.',
    });
  }
  const waves = new Map(graph.output.waves.flatMap(({ tasks }, wave) => tasks.map((id) => [String(id), wave])));
  let latest = -1;
  const placed = items.map((item) => {
    const wave = waves.get(item.id) ?? waves.get(item.id.split('.')[0] ?? '');
    latest = Math.max(latest, wave ?? -1);
    // An item in no wave runs alone, after all that is written above it.
    return { at: wave ?? latest + 0.5, item: waves.has(item.id) ? { ...item, alongside: `wave ${wave}` } : item };
  });
  return placed.sort((a, b) => a.at - b.at).map(({ item }) => item);
}
