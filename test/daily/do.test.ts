import { expect, test } from 'vitest';
import { leftoverRefs } from '../support/implementing.ts';
import { ASKS_FIRST, branches, dailyProject, json, lastPrompt, status } from './support.ts';

test("a job lands on a branch of its own, with its agent's words, and leaves the list once it is merged", async () => {
  const project = dailyProject(`echo two >> notes.txt; printf 'Added it.\\n\\033[31mI skipped the index. Fixes #7\\n'`);
  project.write({ 'mine.txt': 'unfinished\n' });
  const { code, stdout, stderr } = await project.roundfix(
    'do',
    'Add a second note',
    '--verify',
    'grep -q two notes.txt',
  );
  const [item] = await status(project);

  expect(code).toBe(0);
  expect(stdout).toContain(`${item.id} landed — Add a second note`);
  expect(stdout).toContain('    > I skipped the index.');
  expect(stderr).toContain('without your uncommitted files: mine.txt');
  expect(stderr).toMatch(/diffstat: 1 file changed, \+1 -0\nnext: Merge it with `git merge feat\/add-a-second-note-/);
  expect(project.git('status', '--short', '--branch')).toBe('## main\n?? mine.txt');
  expect(project.git('log', '-1', '--format=%B', item.branch)).toMatch(
    /^feat: add a second note\n\nThe agent said:\n> Added it.\n> I skipped the index. Fixes issue #7\n\nRoundfix-/,
  );
  expect(leftoverRefs(project)).toBe('');
  expect(item).toMatchObject({
    state: 'ready',
    summary: 'Added it.\nI skipped the index. Fixes #7',
    label: 'VERIFIED',
    diffstat: { files: 1, insertions: 1, deletions: 0 },
  });

  project.sh(item.next);
  expect(await status(project)).toEqual([]);
});

test('a question is shown whole, and goes back to its agent beside the answer', async () => {
  const project = dailyProject(ASKS_FIRST).agent('exit 9', 'other');
  const asked = await json(project, 'do', 'Keep the sessions', '--agent', 'scripted');
  expect(asked).toMatchObject({ code: 3, state: 'question' });
  expect(branches(project)).toEqual(['main']);
  expect(await status(project)).toMatchObject([
    { id: asked.id, state: 'question', summary: 'Two stores would do.\n\n1. sqlite\n2. redis\n\nBLOCKED: which one?' },
  ]);

  const done = await json(project, 'answer', asked.id, '- Use the second');
  expect(done).toMatchObject({ code: 0, id: asked.id, state: 'landed', summary: 'It is kept in redis now.' });
  expect(lastPrompt(project)).toMatch(/Keep the sessions[\s\S]*stopped to ask[\s\S]*2\. redis[\s\S]*Use the second/);
  expect(project.git('diff', '--name-only', 'main', done.branch)).toBe('draft.txt\nstore.txt');
});

test("`status --json` hides a CI runner's commands, and still parses to the agent's very words", async () => {
  const project = dailyProject(`echo 'BLOCKED: keep the ##[error] lines?'`);
  await project.roundfix('do', 'Tidy the log');
  const { stdout } = await project.roundfix('status', '--json');
  expect(stdout).not.toContain('##[');
  expect(JSON.parse(stdout).items[0].summary).toBe('BLOCKED: keep the ##[error] lines?');
});

test('a report that is painted keeps its colour', async () => {
  const project = dailyProject('echo two >> notes.txt');
  await project.roundfix('do', 'Add a note', '--hold');
  for (const line of ['status', 'repair --show', 'status --json', 'help']) {
    const { stdout } = await project.roundfix(...line.split(' '), { env: { ROUNDFIX_COLOR: 'always' } });
    expect(stdout.includes('\x1b['), line).toBe(!line.endsWith('--json'));
  }
});

test.each([
  [['do'], 'no request was given'],
  [['do', ' '], 'the request is empty'],
  [['do', 'x', '--from', 'x.md'], 'in one way only'],
  [['do', '--from', 'gone.md'], 'gone.md: there is no such file'],
  [['do', '--issue', 'twelve'], 'names no issue'],
  [['do', 'x', '--hold', '--pr'], 'nothing to push'],
  [['do', 'x', '--branch', 'main'], 'already exists'],
  [['do', 'x', '--branch', 'main/x'], 'while there is one named main'],
  [['do', 'x', '--pr'], 'no remote'],
  [['answer', 'nosuch', 'x'], 'nothing with the id "nosuch"'],
])('%j is refused before anything is done', async (args, message) => {
  const project = dailyProject('true');
  expect(await project.roundfix(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(project.exists('.roundfix/runs')).toBe(false);
});

test('a job follows its branch when that is renamed during the Run', async () => {
  const project = dailyProject('echo two >> notes.txt; git -C "$SCRATCH/project" branch -m first better');
  const { stderr } = await project.roundfix('do', 'Add a second note', '--branch', 'first');
  expect(stderr).toContain('Merge it with `git merge better`');
  expect(branches(project)).toEqual(['better', 'main']);
  expect(await status(project)).toMatchObject([{ state: 'ready', next: 'git merge better' }]);
});

test("a rename during a further change keeps the doubt about a job's earlier commit", async () => {
  const flaky = 'test ! -f flake || test -f "$HOME/flaked" || { touch "$HOME/flaked"; false; }';
  const project = dailyProject('touch flake', { config: { defaults: { verification: flaky } } });
  const { id } = await json(project, 'do', 'Add a flake', '--branch', 'first');
  project.agent('rm flake; echo two >> notes.txt; git -C "$SCRATCH/project" branch -m first better');
  await project.roundfix('answer', id, 'Add a note');
  expect(await status(project)).toMatchObject([{ state: 'look', label: 'FLAKY', branch: 'better' }]);
});
