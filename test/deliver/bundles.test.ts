import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { byItem, implement, landedSubjects, leftoverRefs, projectWith } from '../support/implementing.ts';
import { FILES_REPORT, gatedProject, qaReport } from '../support/qa-files.ts';
import { taskFile } from '../support/spec-files.ts';

test('a stale, corrupt or cheating bundle is refused by name, and the others land', async () => {
  const agent = byItem({
    cheat: 'touch cheat.txt; echo "exit 0" > check.sh; rm -f works.txt',
    quits: 'touch quits.txt; echo "BLOCKED: unsure"',
  });
  const tasks = { good: {}, cheat: {}, quits: {}, edited: {}, later: { needs: ['good'] } };
  const files = { 'check.sh': 'test -f works.txt\n', 'works.txt': '' };
  const project = projectWith(tasks, { agent, files, config: { defaults: { verification: 'sh check.sh' } } });
  const exportTask = (id) => implement(project, '--task', id, '--export', `../out/${id}.bundle`);

  const good = await exportTask('good');
  expect(good, good.stderr).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^good exported — Build good\nBundle: .*good.bundle\n/),
  });
  expect([project.git('status', '--short', '--branch'), leftoverRefs(project)]).toEqual(['## main', '']);
  expect(project.git('bundle', 'verify', '../out/good.bundle')).toContain('refs/heads/roundfix/proposal/demo/good');
  expect(await exportTask('later')).toMatchObject({ code: 2, stderr: expect.stringContaining('needs good') });
  expect([
    (await exportTask('cheat')).code,
    (await exportTask('quits')).code,
    (await exportTask('edited')).code,
  ]).toEqual([1, 1, 0]);

  const whole = readFileSync(project.path('../out/good.bundle'));
  project.write({
    '../out/cut.bundle': whole.subarray(0, -30),
    '../out/deep/noise.bundle': 'noise',
    '../out/twice.bundle': whole,
  });
  project.commit('edit a Task', { 'specs/demo/edited.md': taskFile('edited', { title: 'Something else' }) });
  const turns = project.notes('turns').length;
  const { code, stdout } = await project.roundfix('implement', '--import', '../out');

  expect(code).toBe(1);
  expect(stdout.match(/^refused \S+ — [^:]+/gm).sort()).toEqual([
    'refused ../out/cheat.bundle — cheat failed',
    'refused ../out/cut.bundle — corrupt',
    'refused ../out/deep/noise.bundle — corrupt',
    'refused ../out/edited.bundle — stale',
    'refused ../out/quits.bundle — quits failed',
    'refused ../out/twice.bundle — stale',
  ]);
  expect(stdout).toContain('cheat failed: test-tamper');
  expect([landedSubjects(project), project.notes('turns').length]).toEqual([['feat: build good'], turns]);
});

const BUILT = { build: { status: 'completed' } };
const exportGate = (project) => implement(project, '--task', 'gate', '--export', '../out/gate.bundle');

test('a kept QA Report is not exported for code that has changed since', async () => {
  const scripts = { gate: `${FILES_REPORT}; head -c 9 /dev/zero > specs/demo/qa/tool` };
  const project = gatedProject({ tasks: BUILT, scripts });
  expect((await exportGate(project)).code).toBe(1);
  project.commit('change the code', { 'code.js': '' }).agent('rm -f specs/demo/qa/tool');
  expect(await exportGate(project)).toMatchObject({ code: 1, stdout: expect.stringContaining('no QA Report found') });
});

test('a QA Report that says fail is exported, and lands as evidence', async () => {
  const project = gatedProject({ tasks: BUILT, report: qaReport('fail', ['fail']) });
  expect((await exportGate(project)).code).toBe(1);
  expect((await project.roundfix('implement', '--import', '../out')).code).toBe(1);
  expect(landedSubjects(project)).toEqual(['docs: qa report for demo (fail)']);
});
