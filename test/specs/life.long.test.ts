import { expect, test } from 'vitest';
import { byItem, implement } from '../support/implementing.ts';
import { PRD } from '../support/qa-files.ts';
import { repository, Scratch } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

const draft = (project, ...args) => project.roundfix('spec', 'new', 'demo', '--agent', 'scripted', ...args);
const offer = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`../draft/${path}`, text]));
const COPIES = 'cp -R "$SCRATCH/draft/." .';

test('a draft that spec check refuses twice is kept aside, and the next try goes on from it', async () => {
  const project = repository({ 'idea.md': 'Greet people\r\n' }).write(offer(specFiles({ a: { needs: ['a'] } })));
  const refused = await draft(project.agent(COPIES), '--from', 'idea.md');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/cycle[\s\S]*kept at refs\/roundfix/) });
  expect(project.exists('specs')).toBe(false);

  project.agent('sed "s/needs: .a./needs: []/" specs/demo/_tasks.md > t && mv t specs/demo/_tasks.md');
  expect((await draft(project, '--from', 'idea.md')).code).toBe(0);
  expect(project.exists('specs/demo/a.md')).toBe(true);
});

test('a draft may not mark its own Tasks done', async () => {
  const project = repository().write(offer(specFiles({ a: { status: 'completed' } })));
  const { code, stderr } = await draft(project.agent(COPIES), '--prompt', 'Anything');
  expect({ code, stderr }).toMatchObject({ code: 1, stderr: expect.stringContaining('status: pending') });
});

test("a repository with no commit gets a draft, around the user's own PRD", async () => {
  const project = new Scratch();
  project.git('init', '-q');
  project.write({ 'specs/demo/_prd.md': PRD, ...offer({ ...specFiles({ a: {} }), 'specs/demo/_prd.md': 'Theirs\n' }) });
  expect((await draft(project.agent(COPIES), '--prompt', 'Anything')).code).toBe(0);
  expect(project.read('specs/demo/_prd.md')).toBe(PRD);
  expect((await implement(project.agent(byItem({})))).code).toBe(0);
});

test.each([
  [['demo', '--prompt', ' '], 'the idea is empty'],
  [['demo', '--from', 'nowhere.md'], 'no such file'],
  [['demo', '--prompt', 'Anything'], 'agent'],
  [['../demo'], 'cannot name a Spec'],
])('spec new %j is refused and makes nothing', async (args, message) => {
  const project = repository();
  expect(await project.roundfix('spec', 'new', ...args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect(project.git('status', '--porcelain', '--ignored')).toBe('');
});
