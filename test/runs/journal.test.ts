import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tellingLines } from '../../src/engine/failure-signature.ts';
import { checkChain } from '../../src/journal/chain.ts';
import { readJournal } from '../../src/journal/reader.ts';
import { runFiles } from '../../src/journal/run-folder.ts';
import { readRunState } from '../../src/journal/run-state.ts';
import { readRunSummary } from '../../src/journal/run-summary.ts';
import { JournalWriter } from '../../src/journal/writer.ts';
import { EventStream, parseFilter } from '../../src/views/event-stream.ts';
import { progressLine } from '../../src/views/progress-lines.ts';
import { runListView } from '../../src/views/run-list.ts';
import { runPage } from '../../src/views/run-page/page.ts';
import { runShowView } from '../../src/views/run-show.ts';
import { readRunReport } from '../../src/workflows/runs/run-report.ts';
import { byItem, implement, projectWith } from '../support/implementing.ts';
import { journalOf, jsonLines, runIds } from './support.ts';

const project = projectWith(
  { a: { title: 'Naïve 🧪' }, b: {}, c: { needs: ['b'] } },
  { agent: byItem({ b: 'touch draft' }) },
);
const stateDir = project.path('.roundfix');
await implement(project);
const [id] = runIds(project);
const path = project.path(journalOf(id));
const whole = readFileSync(path);

const anyByte = () => fc.nat(whole.length - 1);
const linesIn = (bytes) => bytes.filter((byte) => byte === 0x0a).length;

/** All that the views make of the journal as it stands. */
function everyView() {
  const run = readRunSummary(stateDir, id);
  const [report, records] = [readRunReport(run), [...readJournal(path)]];
  const stream = new EventStream(id, runFiles(stateDir, id), parseFilter());
  return [
    runListView({ runs: [run] }),
    runShowView(report),
    runPage(report, new Map()),
    ...records.flatMap((record) => [stream.line(record), progressLine(record)]),
  ].join('');
}

const rewrite = (records) => writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));

test('any prefix of a journal folds to a valid state, and can be written on from', () => {
  const final = readRunState(stateDir, id);
  const property = fc.property(fc.noBias(anyByte()), (length) => {
    const prefix = whole.subarray(0, length);
    writeFileSync(path, prefix);
    const state = readRunState(stateDir, id);
    expect(state.ended).toBeUndefined();
    for (const [key, { turns, settled, verdicts }] of state.items) {
      const last = final.items.get(key);
      expect(turns.map(({ started }) => started)).toEqual(
        last.turns.slice(0, turns.length).map(({ started }) => started),
      );
      expect(turns.slice(0, -1).every(({ ended, pinned }) => ended && pinned)).toBe(true);
      if (settled) expect([settled, verdicts]).toEqual([last.settled, last.verdicts]);
    }
    const run = readRunSummary(stateDir, id);
    expect(run?.ended.abandoned).toBe(linesIn(prefix) > 0 || undefined);
    if (run) expect(everyView()).not.toMatch(/NaN|undefined/);

    const writer = new JournalWriter(path);
    writer.append({ type: 'note', text: 'and on' });
    writer.close();
    expect(checkChain(path)).toEqual({ records: linesIn(prefix) + 1, torn: false });
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('a change to any byte breaks the chain at its line, and the reader survives it', () => {
  const property = fc.property(fc.noBias(fc.nat(whole.length - 2)), fc.integer({ min: 1, max: 127 }), (at, flip) => {
    const damaged = Buffer.from(whole);
    damaged[at] ^= flip;
    fc.pre(!/"v":([2-9])/.test(damaged.toString()));
    writeFileSync(path, damaged);
    expect(checkChain(path).broken.line).toBe(linesIn(whole.subarray(0, at)) + 1);
    expect([...readJournal(path)].length).toBeGreaterThanOrEqual(linesIn(whole) - 2);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a record that has lost a field never breaks a view', () => {
  const records = jsonLines(whole.toString());
  const pathsIn = (value) =>
    Object.entries(typeof value === 'object' ? value : {}).flatMap(([key, inner]) => [
      [key],
      ...pathsIn(inner).map((rest) => [key, ...rest]),
    ]);
  const fields = pathsIn(records).filter((keys) => keys[0] !== '0');
  const property = fc.property(fc.noBias(fc.constantFrom(...fields)), (keys) => {
    const damaged = structuredClone(records);
    delete keys.slice(0, -1).reduce((value, key) => value[key], damaged)[keys.at(-1)];
    rewrite(damaged);
    expect(everyView()).toContain(id);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a later version's record types and fields change no view", () => {
  const records = jsonLines(whole.toString());
  rewrite(records);
  const before = everyView();
  const unknown = ({ v, seq, time }) => ({ v, seq, time, type: 'from-the-future', item: 'b', evidence: 7 });
  rewrite(records.flatMap((record) => [{ ...record, extra: { deep: [1] } }, unknown(record)]));
  expect(everyView()).toBe(before);
});

test('every log is named from the folder of its Run, which can therefore be moved', () => {
  const logs = whole.toString().match(/"log":"[^"]*"/g);
  expect(logs.filter((log) => !log.startsWith('"log":"verification/'))).toEqual([]);
  writeFileSync(path, whole);
  const [{ log }] = readRunState(stateDir, id).items.get('b').settled.evidence;
  expect(log).toMatch(new RegExp(`^${stateDir}/runs/${id}/verification/`));
});

test("a failure's signature ignores what differs between two runs, and nothing else", () => {
  const output = (slot, number, got) => `✔ parses errors (0.${number}ms)
not ok ${number % 7} - adds up
  AssertionError: expected 3, got ${got}
    at Object.error (/home/u/work/check-${slot}/sum.test.js:${number}:9)
2026-03-0${slot}T10:00:0${slot}.${number}Z error: no answer from 127.0.0.1:${number} after ${number}ms (pid ${number})
${slot} failed, ${number} passed in 1.${number}s`;
  expect(tellingLines(output(1, 4121, 4))).toEqual(tellingLines(output(2, 977, 4)));
  expect(tellingLines(output(1, 4121, 4))).not.toEqual(tellingLines(output(1, 4121, 5)));
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('/a', '1', '.', ':', ' ', '\n', 'error'), size: 'large' }), (text) =>
      tellingLines(text).every((line) => !line.includes('\n')),
    ),
    { seed: 1 },
  );
});
