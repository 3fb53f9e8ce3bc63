import { expect, test } from 'vitest';
import { implement, landedSubjects, leftoverRefs, projectWith } from '../support/implementing.ts';
import { crashWhenHeld, HALF_THEN_REST, HOLD, IMPLEMENT, json, processesOf, untilHeld } from './support.ts';

test('after kill -9, the interrupted turn continues from the edits that it had made', async () => {
  const project = projectWith({ one: {} }, { agent: HALF_THEN_REST });
  await crashWhenHeld(project);
  expect((await json(project, 'runs', 'show', 'last')).tasks).toMatchObject([{ status: 'interrupted' }]);

  expect((await implement(project)).code).toBe(0);
  expect(project.read('one.txt')).toBe('half\nrest\n');
  expect(landedSubjects(project)).toEqual(['feat: build one']);
  expect(leftoverRefs(project)).toBe('');
});

test('the first Ctrl-C exits 130 with nothing left running, and a turn that had finished is not bought again', async () => {
  const project = projectWith(
    { one: { verify: 'sh check.sh' } },
    { files: { 'check.sh': `test -f one.txt || exit 1; ${HOLD}` } },
  );
  const run = project.start(...IMPLEMENT);
  await untilHeld(project);
  run.child.kill('SIGINT');
  expect((await run.done).code).toBe(130);
  expect(processesOf(project)).toEqual([]);
  expect((await json(project, 'runs', 'show', 'last')).state).toBe('Stopped');

  expect((await implement(project.write({ '../go': '' }))).code).toBe(0);
  expect(project.notes('turns')).toEqual(['one 1']);
});
