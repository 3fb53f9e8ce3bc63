import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';

const SMALL_HEAP = { env: { NODE_OPTIONS: '--max-old-space-size=96' } };
const [CONFIG, MANIFEST, TASK] = ['.roundfixrc.yml', 'specs/demo/_tasks.md', 'specs/demo/a.md'];

const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
const nodes = lines(80_000, (index) => `    - {id: t${index}, file: t${index}.md}`);
const deep = `x: ${'['.repeat(500_000)}${']'.repeat(500_000)}`;
const aliases = `x: &x 1\ny:\n${lines(5000, () => '  - *x')}`;
const bomb = `a0: &a0 [1]\n${lines(10, (n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`)}`;
const frontmatter = (yaml) => `---\n${yaml}\n---\n`;

async function expectRefusal(project, limit) {
  const { code, stderr } = await implement(project, SMALL_HEAP);
  expect(stderr).toContain(limit);
  expect([code, project.exists('.roundfix')]).toEqual([2, false]);
}

test.each([CONFIG, MANIFEST, TASK])('a %s of 200 MB is refused on a small heap', async (path) => {
  const project = projectWith({ a: {} }, { config: {} });
  truncateSync(project.path(path), 200e6);
  await expectRefusal(project, '4 MiB');
});

test.each([
  ['80,000 Tasks', MANIFEST, frontmatter(`schema: spec-tasks/v1\ngraph:\n  nodes:\n${nodes}`), 'limit of 10,000'],
  ['a deep config', CONFIG, deep, 'limit of 64'],
  ['deep frontmatter', TASK, frontmatter(deep), 'limit of 64'],
  ['thousands of aliases', CONFIG, aliases, 'limit of 100'],
  ['aliases that multiply', TASK, frontmatter(bomb), 'limit of 100'],
])('%s: refused on a small heap', (_, path, text, limit) =>
  expectRefusal(projectWith({ a: {} }).write({ [path]: text }), limit),
);
