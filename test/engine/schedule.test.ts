import fc from 'fast-check';
import { expect, test } from 'vitest';
import { workThrough } from '../../src/engine/schedule.ts';

const graphs = fc
  .array(
    fc.record({
      needs: fc.array(fc.nat(), { maxLength: 3 }),
      changes: fc.subarray(['x', 'y', 'z'], { maxLength: 1 }),
      lands: fc.nat(5),
    }),
    { maxLength: 25 },
  )
  .map((nodes) =>
    nodes.map(({ needs, changes, lands }, index) => ({
      id: `t${index}`,
      needs: index ? needs.map((need) => `t${need % index}`) : [],
      changes,
      lands: lands > 0,
    })),
  );

test('on any graph, and in any order of finishing, needs, capacity and shared files are respected', async () => {
  const property = fc.asyncProperty(
    graphs,
    fc.integer({ min: 1, max: 5 }),
    fc.scheduler(),
    async (items, capacity, order) => {
      const [started, landed, running] = [[], new Set(), new Set()];
      const work = async (item) => {
        expect(item.needs.filter((need) => !landed.has(need))).toEqual([]);
        expect([...running].flatMap(({ changes }) => changes).filter((path) => item.changes.includes(path))).toEqual(
          [],
        );
        expect(running.add(item).size).toBeLessThanOrEqual(capacity);
        started.push(item.id);
        await order.schedule(Promise.resolve());
        running.delete(item);
        if (item.lands) landed.add(item.id);
        return item.lands;
      };
      await order.waitFor(workThrough(items, capacity, work));

      const reachable = items.filter(({ needs }) => needs.every((need) => landed.has(need)));
      expect(started.toSorted()).toEqual(reachable.map(({ id }) => id).sort());
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('after an error nothing new starts, and what is running finishes first', async () => {
  const finished = [];
  const work = async ({ id }) => {
    if (id === 'a') throw new Error('out of quota');
    await new Promise(setImmediate);
    return finished.push(id) > 0;
  };
  const items = ['a', 'b', 'c'].map((id) => ({ id, needs: [], changes: [] }));
  await expect(workThrough(items, 2, work)).rejects.toThrow('out of quota');
  expect(finished).toEqual(['b']);
});
