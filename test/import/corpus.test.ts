import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parseTask } from '../../src/documents/task.ts';
import { importedSpec } from '../../src/documents/task-lists/imported-spec.ts';
import { groupItems } from '../../src/documents/task-lists/task-graph.ts';
import { readListSource } from '../../src/workflows/specs/import-source.ts';
import { CORPUS } from '../support/scratch.ts';

const LISTS = join(CORPUS, 'task-lists');
const present = existsSync(LISTS);
const cases = present ? Object.entries(JSON.parse(readFileSync(join(LISTS, 'expected.json'), 'utf8'))) : [['', {}]];

describe.skipIf(!present)("other people's task lists", () => {
  it.each(cases)('%s', async (name, expected) => {
    const { list } = await readListSource(name, LISTS, LISTS);
    const { groups, leftOut } = groupItems(list, name);
    const { tasks, files } = importedSpec(list, groups, { slug: 'list', path: name, verification: ['true'] });
    // A parent whose children only test it is an item too.
    const isLeaf = (id) =>
      expected.list.some((item) => item.id === id) || !list.items.some((item) => item.id.startsWith(`${id}.`));
    expect(list.format).toBe(expected.format);
    expect(
      list.items
        .filter(({ id }) => isLeaf(id))
        .map(({ id, done, text }) => `${id} ${done} ${text}`)
        .sort(),
    ).toEqual(expected.list.map(({ id, done, text }) => `${id} ${done} ${text}`).sort());

    const holders = (id) => tasks.filter(({ items, chores }) => [...items, ...chores].includes(id));
    for (const item of expected.list) {
      const why = leftOut.find(({ id }) => id === item.id)?.why;
      if (why && (item.optional || /for a person|only runs/.test(why))) continue;
      expect(holders(item.id), item.id).toHaveLength(1);
      expect(files.get(`${holders(item.id)[0].id}.md`)).toContain(item.text);
    }
    for (const task of tasks) {
      const done = task.items.every((id) => list.items.find((item) => item.id === id).done);
      expect(parseTask(files.get(`${task.id}.md`), task.id)).toMatchObject({
        status: done ? 'completed' : 'pending',
        verification: ['true'],
        context: [],
        warnings: [],
      });
    }

    const behind = new Map();
    for (const { id, needs } of tasks) behind.set(id, new Set(needs.flatMap((need) => [need, ...behind.get(need)])));
    for (const [a, b] of expected.before)
      expect(behind.get(holders(b)[0].id), `${a} < ${b}`).toContain(holders(a)[0].id);
  });
});
