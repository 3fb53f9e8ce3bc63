// CRASHES=all kills a Run before and after every journal write, in the middle of every fifth, and at 60 random moments.
// CRASH_SEED varies the sample. A turn has finished once its end is in the journal.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { byItem, leftoverRefs, projectWith } from '../support/implementing.ts';
import { specFiles } from '../support/spec-files.ts';
import { dyingAt, IMPLEMENT, recordsOf, runIds, untilNoProcesses } from './support.ts';

const ALL = process.env.CRASHES === 'all';
const seed = Number(process.env.CRASH_SEED ?? 4);
const TASKS = { a: {}, b: {}, c: {}, d: { needs: ['a', 'b'] } };
const USER_FILES = { 'edited.md': 'my edit\n', 'untracked.md': 'mine\n', '.env': 'ignored\n' };

/** Three Tasks at once, one with a feedback turn, from the default branch of a checkout that is far from clean. */
function busyProject() {
  const project = projectWith(TASKS, {
    agent: byItem({ 'b.1': 'echo draft > b.draft', 'b.2': 'cp b.draft b.txt' }),
    config: { worktree: { concurrency: 3 }, defaults: { verification: 'test -f edited.md' } },
    files: { 'edited.md': 'committed\n', '.gitignore': '.env\n' },
  });
  project.write({ 'edited.md': 'stashed\n' }).git('stash', '-q');
  project.write({ 'staged.md': 'staged\n' }).git('add', 'staged.md');
  return project.write({ ...USER_FILES, ...specFiles({ ...TASKS, c: { title: 'Not yet committed' } }) });
}

/** A command that never reaches its point of death runs to its end, which must be as good. */
async function crash(project, point) {
  if (typeof point === 'string') return project.roundfix(...IMPLEMENT, dyingAt(point));
  const run = project.start(...IMPLEMENT);
  await Promise.race([sleep(point), run.done]);
  run.child.kill('SIGKILL');
  return run.done;
}

async function expectRecovery(project) {
  const { code, stdout, stderr } = await project.roundfix(...IMPLEMENT);
  expect(code, stdout + stderr).toBe(0);

  const landed = project.git('log', '--format=%(trailers:key=Roundfix-Task,valueonly)', 'main..feat/demo');
  expect(landed.split('\n').filter(Boolean).sort()).toEqual(Object.keys(TASKS));
  expect(project.git('rev-list', '--count', 'main..HEAD'), 'the Spec and the Tasks').toBe('5');

  const finished = new Set();
  const records = runIds(project).flatMap((id) => recordsOf(project, id));
  for (const { type, item, attempt } of records) {
    if (type === 'turn-started') expect(finished, 'a finished turn ran again').not.toContain(`${item} ${attempt}`);
    if (type === 'turn-ended') finished.add(`${item} ${attempt}`);
  }
  expect([...finished].sort()).toEqual(['a 1', 'b 1', 'b 2', 'c 1', 'd 1']);
  expect(project.notes('turns').length).toBeLessThanOrEqual(
    records.filter(({ type }) => type === 'turn-started').length,
  );

  expect(project.sh('git fsck --no-dangling --no-progress 2>&1')).toBe('');
  expect(leftoverRefs(project)).toBe('');
  expect(project.git('branch', '--format=%(refname:short)')).toBe('feat/demo\nmain');
  expect(project.git('status', '--porcelain')).toBe(' M edited.md\nA  staged.md\n?? untracked.md');
  for (const [path, text] of Object.entries(USER_FILES)) expect(project.read(path)).toBe(text);
  expect(project.git('show', 'stash@{0}:edited.md')).toBe('stashed');
  expect(project.sh('find .git -name "*.lock"; find "$HOME" -name unsaved.json')).toBe('');
  expect((await project.roundfix('storage', 'verify')).code).toBe(0);
  await untilNoProcesses(project);
  project.write({ '..': null });
}

const calm = busyProject();
const began = Date.now();
await calm.roundfix(...IMPLEMENT);
const [duration, writes] = [Date.now() - began, recordsOf(calm).length];

const boundaries = Array.from({ length: writes }, (_, index) => index + 1).flatMap((write) =>
  ['before', 'after', ...(write % 5 === 1 ? ['during'] : [])].map((when) => `${write}:${when}`),
);
const sample = (arbitrary, count) => fc.sample(fc.noBias(arbitrary), { seed, numRuns: count });
const boundary = fc.constantFrom(...boundaries);

test.each(ALL ? boundaries : sample(boundary, 20))('killed at journal write %s', async (point) => {
  const project = busyProject();
  await crash(project, point);
  await expectRecovery(project);
});

test.each(sample(fc.integer({ min: 0, max: 100 }), ALL ? 60 : 10))('killed %i per cent of the way', async (share) => {
  const project = busyProject();
  await crash(project, (duration * share) / 100);
  await expectRecovery(project);
});

const early = fc.constantFrom(...boundaries.slice(0, boundaries.length / 2));

test.each(sample(fc.tuple(boundary, early, early), ALL ? 15 : 4))(
  'killed at %s, then %s, then %s',
  async (...points) => {
    const project = busyProject();
    for (const point of points) await crash(project, point);
    await expectRecovery(project);
  },
);
