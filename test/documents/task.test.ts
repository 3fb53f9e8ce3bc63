import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskSource } from '../../src/documents/file-source.ts';
import { loadSpec, readSpec } from '../../src/documents/spec.ts';
import { parseTask, withStatus } from '../../src/documents/task.ts';
import { dependencyOrder, findCycles } from '../../src/documents/task-order.ts';
import { encodeText } from '../../src/system/decode-text.ts';
import { RoundfixError } from '../../src/system/errors.ts';
import { savedAs } from '../support/editors.ts';
import { Scratch } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

const task = (body) => parseTask(`---\ntype: docs\n---\n${body}`, 'a.md');
const read = (files) => readSpec(diskSource(new Scratch().write(files).dir), 'specs/demo');
const meaning = ({ tasks }) =>
  tasks.map(({ id, title, type, status, needs, verification, context }) => ({
    id,
    title,
    type,
    status,
    needs,
    verification,
    context,
  }));
const CLEAN = specFiles({
  a: { title: 'Task 01: 日本語 και עברית', context: ['creates: `ü/文.js`'] },
  b: { needs: ['a'], status: 'failed' },
});

test.each(Object.keys(savedAs))('a Spec saved with %s reads the same, and an edit keeps it so', async (editor) => {
  const save = savedAs[editor];
  const { spec, errors } = await read(
    Object.fromEntries(Object.entries(CLEAN).map(([path, text]) => [path, save(text)])),
  );
  expect([...errors, ...spec.warnings]).toEqual([]);
  expect(meaning(spec)).toEqual(meaning((await read(CLEAN)).spec));
  const [{ text, path, encoding }] = spec.tasks;
  expect(encodeText(withStatus(text, 'completed', path), encoding)).toEqual(
    Buffer.from(save(CLEAN[path].replace('pending', 'completed'))),
  );
});

test('a title pasted with no-break spaces reads as a typed one', () => {
  const text = CLEAN['specs/demo/a.md'].replace(/^# .*/m, '# Task\u00a001:\u00a0Add\u00a0search');
  expect(parseTask(text, 'a.md').title).toBe('Add search');
});

test('letter case in keys, values, headings and labels changes nothing', () => {
  const text =
    '---\nStatus: In Progress\nTYPE: Docs\n---\n## CONTEXT:\n* **Creates:** A.js\n## **verification**\n+ `Make`';
  expect(parseTask(text, 'a.md')).toMatchObject({
    status: 'in_progress',
    type: 'docs',
    verification: ['Make'],
    context: [{ kind: 'creates', path: 'A.js' }],
  });
});

test.each([
  ['* `a` then `b`\n  - `c`\n\n1. `d`\n- [ ] `e`', ['a', 'c', 'd', 'e']],
  ['- Run this:\n  `a`\n- `` echo `b` ``', ['a', 'echo `b`']],
  ['- `a`\n-\u00a0`b`\n\n##\u00a0Other\n- `c`', ['a', 'b']],
  ['    - `a`\n    - `b`', ['a', 'b']],
  ["- `printf 'a\tb'`", ["printf 'a\tb'"]],
  ['```sh\n# why\na \\\n  b\n\nc &&\n  d\n```', ['a b', 'c && d']],
  ['```\ncd web\nnpm test\nnpm run lint\n```', ['cd web && npm test', 'cd web && npm run lint']],
  ['```\ncd web # the app; not the API\nnpm test # quick\n```', ['cd web && npm test # quick']],
  ['```sh\na # or c |\nb # \\\nc\n```', ['a # or c |', 'b # \\', 'c']],
  ['```sh\na && # then\n  grep " #" |\n  b\n```', ['a && grep " #" | b']],
  ['```console\n$ a\nprinted\n$ b\n```', ['a', 'b']],
  ['```sh\nif a; then\n  b\nfi\n```', ['set -e\nif a; then\n  b\nfi']],
  ['- `a`\n\n### More\n\n- `b`\n\n## Other\n\n- `c`\n\n## Verification\n\n- `d`', ['a', 'b', 'd']],
  ['- `a`\n<!--\n- `b`\n-->\n## Notes\n```\n## Verification\n- `c`\n```', ['a']],
])('reads the commands of %j', (section, commands) => {
  expect(task(`## Verification\n\n${section}`)).toMatchObject({ verification: commands, warnings: [] });
});

test('whatever gives no command is a warning', () => {
  const { verification, warnings } = task('## Verification\n- `a`\n- npm test\n\nExpected:\n```\nok\n```\n');
  expect(verification).toEqual(['a']);
  expect(warnings.map(({ line }) => line)).toEqual([6, 8, 9]);
});

test.each([
  ['## Verification\n```sh\na\n', 'never closed'],
  ['## Verification\n- `a`\n## Context\n- creates: ../x', 'outside the repository'],
  ['## Verification\n- `a`\n## Context\n- interface: C:\\x', 'outside the repository'],
  ['## Verification\n- `a`\n## Context\n- see also: x', 'not a Context entry'],
  [
    `## Verification\n- \`a\`\n## Context\n${Array.from({ length: 51 }, (_, n) => `- creates: f${n}\n`).join('')}`,
    'limit of 50',
  ],
])('refuses Task body %#', (body, message) => {
  expect(() => task(body)).toThrow(message);
});

test.each([
  [{ a: {}, q: { type: 'qa', needs: ['a'] } }, '', 'not the declared QA gate'],
  [{ a: {}, q: { type: 'qa' } }, 'qa: q\n', 'does not depend on a'],
  [{ q: { type: 'qa' }, a: { needs: ['q'] } }, 'qa: q\n', 'must come last'],
  [{ a: {} }, 'qa: a\n', 'has type backend'],
  [{ a: {} }, 'qa: declined\n', 'has no reason'],
  [{ a: {} }, 'qa:\n', 'is empty'],
])('refuses the gate of %j with %j', async (tasks, manifest, message) => {
  expect((await read(specFiles(tasks, { manifest }))).errors).toEqual([
    expect.objectContaining({ message: expect.stringContaining(message) }),
  ]);
});

test('refuses what is past the limits, by name', async () => {
  const nodes = `graph: {nodes: [${'a,'.repeat(10_001)}]}`;
  const load = (files) => loadSpec(diskSource(new Scratch().write({ ...CLEAN, ...files }).dir), 'specs/demo');
  await expect(load({ 'specs/demo/_tasks.md': `---\nschema: spec-tasks/v1\n${nodes}\n---\n` })).rejects.toThrow(
    'limit of 10,000',
  );
  await expect(load({ 'specs/demo/a.md': 'x'.repeat(4 * 2 ** 20 + 1) })).rejects.toThrow('limit of 4 MiB');
});

test('any graph is ordered by its first ready node, or has its cycle named', () => {
  const graph = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 2 }), { minLength: 8, maxLength: 8 });
  const property = fc.property(graph, (needs) => {
    const nodes = needs.map((some, id) => ({ id: `${id}`, needs: some.map(String) }));
    const slow = [];
    const next = () => nodes.find(({ id, needs }) => !slow.includes(id) && needs.every((need) => slow.includes(need)));
    while (next()) slow.push(next().id);
    expect(dependencyOrder(nodes).map(({ id }) => id)).toEqual(slow);
    expect(findCycles(nodes).length > 0).toBe(slow.length < nodes.length);
  });
  fc.assert(property, { seed: 1 });
});

test('any Task body is read, or refused with a message', () => {
  const piece = fc.constantFrom(
    '\n',
    '\n## Verification\n',
    '\n## Context\n',
    '- ',
    '`',
    '```',
    'creates:',
    ' ',
    '\t',
    'a',
    '\\',
    '"',
    '|',
    '>',
    '1. ',
    '[x] ',
  );
  const property = fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
    try {
      expect(task(pieces.join('')).verification).not.toContain('');
    } catch (error) {
      expect(error).toBeInstanceOf(RoundfixError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
