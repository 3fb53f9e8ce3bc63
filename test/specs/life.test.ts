import { expect, test } from 'vitest';
import { byItem, implement, landedSubjects, leftoverRefs } from '../support/implementing.ts';
import { authorization, FILES_REPORT, gatedSpec, qaReport } from '../support/qa-files.ts';
import { repository } from '../support/scratch.ts';

const drafted = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`../draft/${path}`, text]));

test('an idea becomes a Spec, is built, passes QA and is archived', async () => {
  const draft = gatedSpec({ build: { context: ['interface: missing.txt'] } });
  const project = repository({ 'README.md': 'Hello\n' })
    .write({ ...drafted({ ...draft, ...authorization(), 'README.md': 'Edited\n' }), '../report': qaReport('pass') })
    .agent(
      byItem({
        'demo.1': 'echo $ROUNDFIX_ROLE > "$SCRATCH/role"; cp -R "$SCRATCH/draft/." .',
        'demo.2': 'sed s/missing.txt/README.md/ "$SCRATCH/draft/specs/demo/build.md" > specs/demo/build.md',
        gate: FILES_REPORT,
      }),
    );

  const created = await project.roundfix('spec', 'new', 'demo', '--prompt', 'Greet people', '--agent', 'scripted');
  expect(created).toMatchObject({ code: 0, stdout: expect.stringContaining('created specs/demo/_tasks.md') });
  expect(project.notes('role')).toEqual(['plan']);
  expect(project.read('../prompt-demo-1')).toContain('Greet people');
  expect(project.read('../prompt-demo-2')).toContain('SC-REF-UNRESOLVED');
  expect(project.git('status', '--porcelain')).toBe('?? specs/');
  expect(project.exists('specs/demo/_authorization.md')).toBe(false);

  const built = await implement(project);
  expect(built.stdout).toMatch(/^qa pass — specs\/demo\/qa\/qa-report-\d{4}-\d\d-\d\d\.md\nClean: all 2/m);
  expect(landedSubjects(project)).toEqual([
    'docs: add spec demo',
    'feat: build build',
    'docs: qa report for demo (pass)',
  ]);
  expect(leftoverRefs(project)).toBe('');

  expect(await project.roundfix('archive', 'demo')).toEqual({
    code: 0,
    stdout: 'archived demo -> specs/_archived/demo\n',
    stderr: '',
  });
  expect((await project.roundfix('spec', 'list', '--all')).stdout).toBe('demo  archived  2/2  qa completed\n');
});

test('a new Spec checks out, and no agent is paid until its command is filled in', async () => {
  const project = repository().agent('true');
  expect((await project.roundfix('spec', 'new', 'demo')).code).toBe(0);
  expect(await project.roundfix('spec', 'check')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('[gap] SC-VERIFY-PLACEHOLDER'),
  });
  expect(await implement(project)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("template's Verification"),
  });
  expect(await project.roundfix('spec', 'new', 'demo')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('already exists'),
  });
  expect(project.notes('turns')).toEqual([]);
});
