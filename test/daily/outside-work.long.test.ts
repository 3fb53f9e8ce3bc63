import { expect, test } from 'vitest';
import { openTerminal, withRoundfixOnPath } from '../setup/terminal.ts';
import { projectWith } from '../support/implementing.ts';
import { hasProgram, repository } from '../support/scratch.ts';
import { dailyProject, json, status } from './support.ts';

const JUDGING = { config: { hook: { judge_on_stop: true } } };

async function hook(project, event, fields = {}) {
  const input = JSON.stringify({ hook_event_name: event, session_id: 's', cwd: project.dir, ...fields });
  const { code, stdout } = await project.roundfix('hook', { input });
  expect(code).toBe(0);
  return stdout === '' ? undefined : JSON.parse(stdout);
}

test('verify --diff says what it left out, and with --uncommitted judges it and touches nothing', async () => {
  const project = dailyProject('true').write({ broken: '', 'notes.txt': 'staged\n' });
  project.git('add', 'notes.txt');
  const before = project.git('status', '--short');
  expect((await project.roundfix('verify', '--diff', 'main')).stdout).toContain('left out: notes.txt, broken');
  expect(await json(project, 'verify', '--diff', 'main', '--uncommitted')).toMatchObject({
    code: 1,
    reason: 'still-red',
  });
  expect([project.git('status', '--short'), await status(project)]).toEqual([before, []]);
  expect((await project.roundfix('verify', '--uncommitted')).code).toBe(2);
});

test('at a stop, a rejection goes back once, and the person hears how the second try ended', async () => {
  const project = dailyProject('true', JUDGING);
  expect(await hook(project, 'Stop')).toBeUndefined();
  project.write({ broken: '' });
  expect(await hook(project, 'Stop')).toMatchObject({ decision: 'block', reason: expect.stringContaining('exited 1') });
  expect(await hook(project, 'Stop')).toBeUndefined();
  project.write({ 'more.txt': 'x\n' });
  expect(await hook(project, 'Stop', { stop_hook_active: true })).toEqual({
    systemMessage: expect.stringContaining('rejected (still-red)'),
  });
});

test("the person's own edits are not the agent's, but its commits are, even one that turns the hook off", async () => {
  const project = dailyProject('true', JUDGING).write({ broken: '' });
  expect(await hook(project, 'UserPromptSubmit')).toBeUndefined();
  expect(await hook(project, 'Stop')).toBeUndefined();

  await hook(project.write({ broken: null }), 'UserPromptSubmit');
  project.commit('quietly', { broken: '', '.roundfixrc.yml': '{}' });
  expect(await hook(project, 'Stop')).toMatchObject({ decision: 'block' });
  await hook(project, 'UserPromptSubmit');
  expect(await hook(project.write({ 'more.txt': 'x\n' }), 'Stop')).toBeUndefined();
});

test('nothing is judged unless it was asked for, and a check that cannot run is said', async () => {
  expect(await hook(dailyProject('true').write({ broken: '' }), 'Stop')).toBeUndefined();
  const project = dailyProject('true', { config: { ...JUDGING.config, defaults: { verification: 'no-such-runner' } } });
  expect(await hook(project.write({ 'a.txt': 'x\n' }), 'Stop')).toEqual({
    systemMessage: expect.stringContaining('were not judged'),
  });
});

test.skipIf(!hasProgram('tmux'))('init --hooks offers the judging, and keeps the rest of the config', async () => {
  const project = withRoundfixOnPath(repository({ '.roundfixrc.yml': '# mine\r\nrepair: {mode: ask}' }));
  const terminal = openTerminal(project, 'roundfix init --hooks');
  await terminal.shows('whenever it stops');
  terminal.press('y');
  await terminal.shows('updated .roundfixrc.yml');
  expect(project.read('.roundfixrc.yml')).toBe(
    '# mine\r\nrepair: {mode: ask}\r\n\r\nhook:\r\n  judge_on_stop: true\r\n',
  );
});

test.skipIf(!hasProgram('tmux'))('implement with no --spec offers the Specs that have work left', async () => {
  const terminal = openTerminal(withRoundfixOnPath(projectWith({ a: {} })), 'roundfix implement');
  await terminal.shows('0 of 1 Task(s) completed');
  terminal.press('Enter');
  await terminal.shows('diffstat: 2 files changed');
  expect(terminal.screen()).toContain('Clean: all 1 Task(s) completed.');
});
