import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { implement, projectWith } from '../support/implementing.ts';
import { BINARY, hasProgram, PACKAGE, repository } from '../support/scratch.ts';

const ACTION = readFileSync(join(PACKAGE, 'templates/ci/action.yml'), 'utf8');

/** Runs the action's step as a runner would. */
function runStep(project, command, args = '') {
  project.write({
    '../bin/roundfix': `#!/bin/sh\nexec node "${BINARY}" "$@"\n`,
    '../step': parse(ACTION).runs.steps.at(-1).run,
    '../output': '',
    '../summary': '',
  });
  const files = { RUNNER_TEMP: project.outside, GITHUB_OUTPUT: '../output', GITHUB_STEP_SUMMARY: '../summary' };
  const env = { ...project.env, ...files, COMMAND: command, ARGUMENTS: args };
  const { status, stdout } = spawnSync('node', ['../step'], { cwd: project.dir, env, encoding: 'utf8' });
  return { status, stdout, summary: project.read('../summary'), output: project.read('../output') };
}

test.skipIf(!hasProgram('actionlint'))('a workflow that uses the action passes actionlint', () => {
  const steps = [
    { id: 'check', uses: './.github/actions/roundfix', with: { command: 'verify' } },
    { run: 'true', if: 'steps.check.outputs.exit-code' },
  ];
  const workflow = JSON.stringify({ on: 'push', jobs: { check: { 'runs-on': 'ubuntu-latest', steps } } });
  const project = repository({ '.github/actions/roundfix/action.yml': ACTION, '.github/workflows/ci.yml': workflow });
  expect(project.sh('actionlint')).toBe('');
});

test('repair gives the held patch', () => {
  const project = repository({ 'a.txt': 'wrong\n' }).agent('echo right > a.txt');
  const { status, stdout, summary, output } = runStep(project, 'repair', '--cmd "grep -q right a.txt"');
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^::warning title=roundfix repair::held \(VERIFIED\)/)]);
  expect(summary).toContain('    -wrong\n    +right');
  expect(output).toMatch(/^exit-code=0\nreport=.*json\npatch=.*\.patch\n$/);
});

test("review annotates each finding, and a reviewer's words command no runner", () => {
  const project = repository().agent('printf -- "- [high] a.txt:1 100%% wrong ::add-mask::x\\nNOT APPROVED\\n"');
  project.git('switch', '-qc', 'topic');
  const { status, stdout } = runStep(project.commit('change', { 'a.txt': 'x\n' }), 'review');
  expect([status, ...stdout.trimEnd().split('\n')]).toEqual([
    1,
    '::notice title=roundfix review::findings',
    '::error title=roundfix review,file=a.txt,line=1::[high] 100%25 wrong ::add-mask::x',
  ]);
});

test('verify fails on an amended commit, and a refusal is an error too', async () => {
  const project = projectWith({ a: {} });
  await implement(project);
  expect(runStep(project, 'verify', 'main..HEAD')).toMatchObject({
    status: 0,
    summary: expect.stringContaining('intact: feat: build a'),
  });
  project.sh('echo more >> a.txt; git commit -qa --amend --no-edit');
  expect(runStep(project, 'verify', 'main..HEAD')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/::error .* altered: feat/),
  });
  expect(runStep(project, 'verify', 'no..such')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('::error'),
  });
});
