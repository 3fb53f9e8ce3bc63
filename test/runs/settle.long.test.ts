import { expect, test } from 'vitest';
import { byItem, implement, landedSubjects, projectWith } from '../support/implementing.ts';
import { gatedProject, qaReport } from '../support/qa-files.ts';
import { expectRefusal, HOLD, IMPLEMENT, untilHeld } from './support.ts';

const settle = (project, task, ...args) => project.roundfix('settle', '--spec', 'demo', '--task', task, ...args);
const open = async (project, task) => (await settle(project, task, '--open')).stdout.trim();
const DRAFTS = byItem({ one: 'echo kept > draft.txt' });

test('work that a commit hook refused lands unchanged once the hook lets it', async () => {
  const project = projectWith({ one: {} }).write({
    '.git/hooks/pre-commit': '#!/bin/sh\necho "no Friday commits"; exit 1',
  });
  await implement(project);
  expect((await settle(project, 'one')).stdout).toMatch(/one stays failed .*\n {2}reason: hook-refused: /);
  expect((await settle(project.write({ '.git/hooks/pre-commit': null }), 'one')).code).toBe(0);
  expect(project.git('log', '-1', '--format=%(trailers:key=Roundfix-Verdict,valueonly)')).toBe('VERIFIED');
});

test('an edited test needs --accept-test-changes, and then lands UNVERIFIED', async () => {
  const testOf = (sum) =>
    `require('node:test')('adds', () => require('node:assert').equal(require('./sum.js'), ${sum}));`;
  const project = projectWith(
    { one: { verify: 'node --test sum.test.js' } },
    {
      files: { 'sum.js': 'module.exports = 4;', 'sum.test.js': testOf(3), '../edited.js': testOf(4) },
      agent: 'cp "$SCRATCH/edited.js" sum.test.js',
    },
  );
  expect((await implement(project)).stdout).toContain('test-tamper');
  expect(await settle(project, 'one')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('reason: test-tamper'),
  });
  expect(await settle(project, 'one', '--accept-test-changes')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/settled one completed — \w{7}\n {2}note: UNVERIFIED: /),
  });
});

test('a conflict is shown in the opened folder, whose edits survive a failure and a second --open', async () => {
  const project = projectWith({ one: {} }, { agent: DRAFTS });
  await implement(project);
  project.write({ 'draft.txt': 'theirs\n' }).sh('git add draft.txt; git commit -qm theirs');
  expect((await settle(project, 'one')).stdout).toContain('integration conflict: draft.txt');

  const folder = await open(project, 'one');
  expect(project.read(`${folder}/draft.txt`)).toMatch(/^<{7}.*theirs.*kept/s);
  expect((await project.roundfix('runs', 'diff', 'last', { cwd: folder })).stdout).toContain('+kept');
  project.write({ [`${folder}/one.txt`]: '' });
  expect((await settle(project, 'one')).stdout).toContain('unsafe-change');
  expect(await open(project, 'one')).toBe(folder);
  project.write({ [`${folder}/draft.txt`]: 'both\n' });
  expect((await settle(project, 'one')).code).toBe(0);
  expect(project.read('draft.txt')).toBe('both\n');
});

test('a Verification is mended in the checkout, never in the opened folder', async () => {
  const project = projectWith({ one: { verify: 'test -f drfat.txt' } }, { agent: DRAFTS });
  const mend = (path) => project.write({ [path]: project.read(path).replace('drfat', 'draft') });
  await implement(project);
  mend(`${await open(project, 'one')}/specs/demo/one.md`);
  expect((await settle(project, 'one')).code).toBe(1);
  expect((await settle(project, 'one', '--discard')).stdout).toMatch(/^discarded /);

  mend('specs/demo/one.md');
  expect((await settle(project, 'one')).code).toBe(0);
  expect(landedSubjects(project)).toEqual(['docs: update spec demo', 'feat: build one']);
  expect(project.git('status', '--porcelain')).toBe('');
});

test('the mended work must pass the Verification of what landed while it lay failed', async () => {
  const project = projectWith({ one: {}, two: {} }, { agent: DRAFTS });
  for (const task of ['one', 'two']) await implement(project, '--task', task);
  const folder = await open(project, 'one');
  project.write({ [`${folder}/one.txt`]: '', [`${folder}/two.txt`]: null });
  expect((await settle(project, 'one')).stdout).toContain('verify test -f two.txt — failed');
});

test.each([
  ['with --checkout', (project) => implement(project), ['--checkout']],
  ['where a failed Task left nothing else', (project) => project.git('switch', '-qc', 'work'), []],
])("the checkout's own edits are settled %s", async (_, prepare, flags) => {
  const project = projectWith(
    { one: { status: 'failed' } },
    { agent: DRAFTS, files: { 'old.txt': '', 'kept.txt': 'a' } },
  );
  await prepare(project);
  project.write({ 'one.txt': 'by hand', 'old.txt': null, 'kept.txt': 'b' });
  const { code, stdout, stderr } = await settle(project, 'one', ...flags);
  expect(stderr).toContain(`Settle surface: ${project.dir}\n`);
  expect([code, stdout]).toEqual([0, expect.stringContaining('commit kept.txt\ncommit old.txt\ncommit one.txt\n')]);
  expect(project.git('status', '--porcelain')).toBe('');
  expect(landedSubjects(project)).toEqual(['feat: build one']);
});

test('a file of the user in the way leaves it pending, with the command that finishes it', async () => {
  const project = projectWith({ one: {} }, { agent: DRAFTS });
  await implement(project);
  project.write({ [`${await open(project, 'one')}/one.txt`]: '', 'draft.txt': 'mine' });
  const { code, stdout } = await settle(project, 'one');
  expect([code, project.read('draft.txt')]).toEqual([1, 'mine']);
  project
    .write({ 'draft.txt': null })
    .sh(/^integration pending — (git merge --ff-only roundfix\/run-\S+)$/m.exec(stdout)[1]);
  expect(landedSubjects(project)).toEqual(['feat: build one']);
});

test("it refuses beside a live Run and ahead of a Task's needs, and takes up what a dead Run left", async () => {
  const project = projectWith(
    { one: {}, two: { needs: ['one'] } },
    { agent: `touch "$ROUNDFIX_WORK_ITEM.txt"; ${HOLD}` },
  );
  const run = project.start(...IMPLEMENT);
  await untilHeld(project);
  expectRefusal(await settle(project, 'one', '--open'), /another Run is active/);
  run.child.kill('SIGKILL');
  await run.done;
  expectRefusal(await settle(project, 'two'), /needs one, which is not completed/);
  expectRefusal(await settle(project, 'three'), /has no Task "three"/);
  expect((await settle(project, 'one')).code).toBe(0);
});

test('a QA Task is settled by a report that passes, and by no other', async () => {
  const project = gatedProject({ report: qaReport('fail', ['fail']) });
  await implement(project);
  expect((await settle(project, 'gate')).code).not.toBe(0);
  project.write({ [`${await open(project, 'gate')}/specs/demo/qa/qa-report-2099-01-01.md`]: qaReport('pass') });
  expect((await settle(project, 'gate')).code).toBe(0);
  expect(project.read('specs/demo/gate.md')).toContain('status: completed');
});
