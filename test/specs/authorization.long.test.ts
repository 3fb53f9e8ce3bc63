import { expect, test } from 'vitest';
import { byItem, implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { authorization, gatedProject } from '../support/qa-files.ts';

const RED = { defaults: { verification: 'test -f green' } };
const repairing = (agent, ids = ['mend']) =>
  projectWith({ other: {}, mend: {} }, { config: RED, agent, files: authorization({ precondition_repairs: ids }) });

test('on a red repository the named Task goes first, and the rest follow once it is green', async () => {
  const project = repairing(byItem({ mend: 'touch mend.txt green' }));
  expect((await implement(project)).code).toBe(0);
  expect(project.notes('turns')).toEqual(['mend 1', 'other 1']);
});

test('a repair that leaves the repository red fails, and no other Task is paid for', async () => {
  const project = repairing(WRITES_ITS_FILE);
  const { code, stdout } = await implement(project);
  expect({ code, stdout }).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^other skipped.*\n.*not green on entry.*\nmend failed/),
  });
  expect(project.notes('turns')).toEqual(['mend 1', 'mend 2']);
});

test('a red repository is refused when the record names no repair', async () => {
  expect(await implement(repairing(WRITES_ITS_FILE, []))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not green on entry'),
  });
});

test.each([
  ['a gate and no record', {}, 'there is no such record'],
  [
    'a record without commit',
    authorization({ paths: ['.nvmrc'], operations: ['implement'] }),
    'operation "commit" is not permitted',
  ],
  ['a withdrawn record', authorization({ paths: ['.nvmrc'], status: 'withdrawn' }), '"withdrawn"'],
])('a Governed Path is refused with %s, even with the repository check off', async (_, record, message) => {
  const config = JSON.stringify({ ...RED, verification: { repository_at_settlement: false } });
  const project = gatedProject({
    files: { ...record, '.roundfixrc.yml': config },
    scripts: { build: 'touch build.txt .nvmrc' },
  });
  expect(await implement(project)).toMatchObject({ code: 1, stdout: expect.stringContaining(message) });
});

test('a record binds a Spec that has no gate', async () => {
  const project = projectWith({ a: {} }, { agent: 'touch a.txt .nvmrc', files: authorization() });
  expect((await implement(project)).stdout).toContain('.nvmrc may not change');
});

test('a finding that was there before the Task is not its fault', async () => {
  const project = gatedProject({
    tasks: { build: { context: ['interface: never-was.js'] } },
    files: { 'old.js': '' },
    scripts: { build: 'touch build.txt; rm old.js' },
  });
  expect((await implement(project)).code).toBe(0);
});
