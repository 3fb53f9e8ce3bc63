import { readFileSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeAll } from '../../src/system/write-all.ts';
import { withBlock } from '../../src/workflows/setup/baseline/blocks.ts';
import { repository, Scratch } from '../support/scratch.ts';

const PACKAGE_JSON = '{"scripts": {"test": "node --test", "lint": "eslint ."}}';
const changed = (project) => project.git('status', '--porcelain');

async function savePlan(project, ...flags) {
  const { stdout } = await project.roundfix('baseline', 'plan', '--json', ...flags);
  project.write({ '../plan.json': stdout });
  return ['baseline', 'apply', '--plan', '../plan.json', '--confirm-plan', JSON.parse(stdout).planDigest];
}

test('plan, apply and update keep all text outside the markers, and a second apply changes nothing', async () => {
  const before = '\ufeff# Ours\r\n\r\nBe kind.';
  const project = repository({ 'package.json': PACKAGE_JSON, 'AGENTS.md': before });
  const apply = await savePlan(project, '--decision', 'branch.prefix=work/');
  expect(changed(project)).toBe('');
  expect((await project.roundfix(...apply)).stdout).toMatch(/^Baseline applied/);
  const installed = project.read('AGENTS.md');
  expect(installed.startsWith(`${before}\r\n\r\n<!-- setup-context-driven:begin`)).toBe(true);
  expect(installed).toMatch(/`npm test`.*`npm run lint`.*`work\/<slug>`/s);
  expect(installed).not.toMatch(/Build with|[^\r]\n/);

  project.commit('baseline');
  expect(await project.roundfix(...apply)).toMatchObject({
    code: 0,
    stdout: 'Baseline is current; nothing to change.\n',
  });
  expect(changed(project)).toBe('');

  project.commit('more', {
    'AGENTS.md': `${installed}After.\r\n`,
    '.roundfixrc.yml': 'defaults: {verification: make ci}',
  });
  expect(await project.roundfix('baseline', 'update')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('+- Nothing lands unless this passes: `make ci`'),
  });
  expect(changed(project)).toBe('');
  expect((await project.roundfix('baseline', 'update', '--yes')).code).toBe(0);
  expect(project.read('AGENTS.md')).toBe(`${installed.replace('npm test', 'make ci')}After.\r\n`);
});

test('a wrong digest, a stale plan and an edited plan are each refused', async () => {
  const project = repository({ 'package.json': PACKAGE_JSON });
  const apply = await savePlan(project);
  expect((await project.roundfix(...apply.slice(0, -1), 'sha256:0')).code).toBe(3);
  project.commit('edit', { 'AGENTS.md': 'Mine.\n' });
  expect(await project.roundfix(...apply)).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/stale.*AGENTS\.md/),
  });
  project.write({ '../plan.json': project.read('../plan.json').replace('Never weaken', 'Weaken') });
  expect(await project.roundfix(...apply)).toMatchObject({ code: 2, stderr: expect.stringContaining('was edited') });
  expect(changed(project)).toBe('');
});

test("the repository's own profile asks for its decisions, and drops the blocks that it lacks", async () => {
  const theirs =
    '<!-- setup-context-driven:begin id=root.core version=3 -->\nx\n<!-- setup-context-driven:end id=root.core -->\n';
  const project = repository({ 'AGENTS.md': theirs, 'docs/agents/setup-context.json': '{"profile": "go-cli-tui"}' });
  await project.roundfix('baseline', '--yes');
  await project.roundfix('baseline', 'profile', 'init', 'ours');
  project.write({
    '.roundfix/templates/baseline/ours/docs': null,
    '.roundfix/templates/baseline/ours/AGENTS.md': 'Ask {{team}}.',
  });
  const adopt = ['baseline', '--yes', '--profile', 'ours'];
  expect(await project.roundfix(...adopt)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('--decision team='),
  });
  expect((await project.roundfix(...adopt, '--decision', 'team=$& ops')).code).toBe(0);
  expect(project.read('AGENTS.md')).toBe(withBlock(theirs, 'Ask $& ops.', 'AGENTS.md'));
  expect(project.exists('docs/agents/specs.md')).toBe(false);
  expect(JSON.parse(project.read('docs/agents/setup-context.json')).profile).toBe('go-cli-tui');
  expect(project.git('status', '--porcelain', '-uall')).toContain('.roundfix/templates/baseline/ours/AGENTS.md');
});

test('a lone marker, and a link out of the repository, are refused by name', async () => {
  const project = repository({ 'AGENTS.md': 'a\n<!-- setup-context-driven:begin id=roundfix version=1 -->\nmine\n' });
  expect(await project.roundfix('baseline', '--yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('AGENTS.md:2:'),
  });
  project.write({ 'AGENTS.md': null });
  symlinkSync(project.home, project.path('docs'));
  expect(await project.roundfix('baseline', '--yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('out of the repository'),
  });
  expect(project.exists('AGENTS.md')).toBe(false);
});

test('replacing a block changes nothing around it, whatever that is', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '\n', '\r\n', '<!--', '-->', ' ') });
  const property = fc.property(text, text, (head, tail) => {
    const once = withBlock(head, 'OLD', 'f') + tail;
    expect(once.startsWith(head)).toBe(true);
    expect(withBlock(once, 'NEW', 'f')).toBe(once.replace('OLD', 'NEW'));
  });
  fc.assert(property, { seed: 1 });
});

test('a write that fails undoes those before it', () => {
  const folder = new Scratch().write({ old: 'kept', blocker: '' });
  const writes = ['old', 'new', 'blocker/file'].map((name) => ({ path: folder.path(name), content: 'x' }));
  expect(() => writeAll(writes)).toThrow();
  expect([readFileSync(folder.path('old'), 'utf8'), folder.exists('new')]).toEqual(['kept', false]);
});
