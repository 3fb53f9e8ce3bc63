import { expect, test } from 'vitest';
import { byItem, implement, landedSubjects, leftoverRefs, projectWith } from '../support/implementing.ts';
import { expectRefusal } from './support.ts';

test("a failed Task's work stays failed until a person mends it in the opened folder", async () => {
  const project = projectWith(
    { one: {}, two: { needs: ['one'] } },
    { agent: byItem({ one: 'echo kept > draft.txt' }) },
  );
  const settle = (...args) => project.roundfix('settle', '--spec', 'demo', '--task', 'one', ...args);
  expectRefusal(await settle(), /Task "one" has no kept work/);
  await implement(project);
  project.write({ 'mine.txt': 'unrelated' });

  const refused = await settle();
  expect(refused.code).toBe(1);
  expect(refused.stdout).toMatch(
    /^verify test -f one.txt — failed \(diagnostics: \/\S+\)\none stays failed — verification failed\n$/,
  );

  const folder = (await settle('--open')).stdout.trim();
  expect(project.read(`${folder}/draft.txt`)).toBe('kept\n');
  project.write({ [`${folder}/one.txt`]: 'mended' });
  expect((await project.roundfix('gc')).stdout).toContain('it is open for `roundfix settle --spec demo --task one`');

  const settled = await settle({ cwd: folder });
  expect(settled.stderr).toContain(`Settle surface: ${folder}\n`);
  expect([settled.code, ...settled.stdout.split('\n')]).toEqual([
    0,
    'verify test -f one.txt — ok',
    'commit draft.txt',
    'commit one.txt',
    'commit specs/demo/one.md',
    `settled one completed — ${project.git('rev-parse', '--short=7', 'HEAD')}`,
    '',
  ]);
  expect(landedSubjects(project)).toEqual(['feat: build one']);
  expect(project.git('status', '--porcelain')).toBe('?? mine.txt');
  expect(leftoverRefs(project)).toBe('');
  expect(project.notes('turns')).toEqual(['one 1', 'one 2']);
  expectRefusal(await settle(), /already completed/);
});

test('the commands that are advised keep the branch and the folder of the Spec', async () => {
  const project = projectWith({ one: {}, two: { needs: ['one'] } }, { agent: byItem({ two: 'touch draft.txt' }) });
  project.sh('mv specs plans');
  project.commit('move the Spec');
  const advised = ({ stderr }, verb) => new RegExp(`\`roundfix (${verb} [^\`]*)\``).exec(stderr)[1].split(' ');

  const failed = await project.roundfix('implement', '--spec', 'plans/demo', '--agent', 'scripted', '--branch', 'side');
  expect(advised(failed, 'implement').join(' ')).toContain('--spec plans/demo --branch side');
  const opened = await project.roundfix(...advised(failed, 'settle'));
  project.write({ [`${opened.stdout.trim()}/two.txt`]: 'mended' });
  expect((await project.roundfix(...advised(opened, 'settle'))).code).toBe(0);
  expect(landedSubjects(project, 'main..side')).toEqual(['feat: build one', 'feat: build two']);
  expect(project.git('branch', '--show-current')).toBe('main');
});
