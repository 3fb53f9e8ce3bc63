// Ways in which unattended runners have failed their users, where no test of one command already tells the story.
import { expect, test } from 'vitest';
import { byItem, implement, landedSubjects, projectWith, WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';
import { repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';
import { expectRefusal, HOLD, jsonLines } from './support.ts';

const BOTH_STARTED = waitFor('[ "$(wc -l < "$SCRATCH/turns")" -ge 2 ]');

test('an untracked Spec survives a conflict, byte for byte but for its statuses', async () => {
  const files = { ...specFiles({ a: {}, b: {} }), 'specs/demo/notes.md': 'Mine.\r\n' };
  const project = repository().write(files);
  project.agent(`${BOTH_STARTED}; ${WRITES_ITS_FILE}; echo "$ROUNDFIX_WORK_ITEM" >> shared.txt`);
  expect((await implement(project)).stdout).toContain('Unresolved: 1 completed, 1 failed');
  for (const [path, text] of Object.entries(files)) {
    expect(project.read(path).replace(/status: (completed|failed)/, 'status: pending')).toBe(text);
  }
});

test('a Task finds the files of the Tasks that it needs', async () => {
  const project = projectWith({ a: {}, b: { needs: ['a'] } }, { agent: byItem({ b: 'cp a.txt b.txt' }) });
  await implement(project);
  expect([project.read('b.txt'), project.notes('turns')]).toEqual(['a\n', ['a 1', 'b 1']]);
});

test('a status that cannot be written fails its Task once, instead of repeating it', async () => {
  const hook = '#!/bin/sh\ngit checkout -q HEAD -- specs/demo/one.md\n';
  const project = projectWith({ one: {} }).write({ '.git/hooks/pre-commit': hook });
  expect(await implement(project)).toMatchObject({ code: 1, stdout: expect.stringContaining('a commit hook undid') });
  expect([project.notes('turns'), landedSubjects(project)]).toEqual([['one 1'], []]);
});

test('an agent that finishes its work and then goes quiet has that work judged', async () => {
  const project = projectWith(
    { one: {} },
    { agent: `${WRITES_ITS_FILE}; ${HOLD}`, config: { agent: { idle_timeout: '5s' } } },
  );
  expect(await implement(project)).toMatchObject({ code: 0, stderr: expect.stringContaining('scripted fell silent') });
  expect(landedSubjects(project)).toEqual(['feat: build one']);
});

test("bootstraps that write git's config at once fight over no lock, and leave the user's alone", async () => {
  const bootstrap = 'for n in 1 2 3 4 5 6 7 8 9; do git config tool.step $n || exit 1; done';
  const project = projectWith({ a: {}, b: {}, c: {}, d: {} }, { config: { worktree: { concurrency: 4, bootstrap } } });
  expect((await implement(project)).code).toBe(0);
  expect(project.read('.git/config')).not.toContain('tool');
});

test('a check that sends its output to a file does not leave the feedback turn blind', async () => {
  const project = projectWith(
    { one: { verify: 'cat one.txt > out.log 2>&1' } },
    { agent: byItem({ 'one.1': 'touch draft' }) },
  );
  await implement(project);
  expect(project.read('../prompt-one-2')).toMatch(/It printed nothing.*`out\.log`/);
});

test('every command gets a verdict of its own, before the work and after it', async () => {
  const project = projectWith({
    one: { verify: ['test -d specs', 'test -f one.txt', 'grep -c TODO specs/demo/one.md'] },
  });
  const { code, stdout } = await project.roundfix('spec', 'check', 'demo', '--run-verification', '--json');
  const { findings, verification } = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(verification.commands.map(({ verdict }) => verdict)).toEqual(['vacuous', 'honest', 'vacuous']);
  expect(findings.map((finding) => finding.code)).toContain('SC-VERIFY-INVERTED-EXIT');

  await implement(project);
  const events = jsonLines((await project.roundfix('events', 'last', '--filter', 'verification')).stdout);
  expect(events.filter(({ phase }) => phase === 'command-passed').map(({ command }) => command)).toEqual(
    verification.commands.map(({ command }) => command),
  );
});

test('the event stream tells a check that cannot run, and a repository that is red on entry, from failed work', async () => {
  const project = projectWith({ one: { verify: 'no-such-program' } });
  const classified = async () => {
    await implement(project);
    const events = jsonLines((await project.roundfix('events', 'last', '--filter', 'verification')).stdout);
    return events.map(({ classification, reason }) => `${classification} ${reason}`);
  };
  expect(await classified()).toEqual(['verification_unknown unrunnable']);
  project.write({ '.roundfixrc.yml': 'defaults: { verification: "false" }' });
  expect(await classified()).toEqual(['precondition repository_not_green_on_entry']);
});

test('preflight checks what the Run needs, and not a fallback that it may never use', async () => {
  const profiles = {
    general: { preferred: { runtime: 'scripted' }, fallbacks: [{ runtime: 'broken' }, { runtime: 'codex' }] },
  };
  const project = projectWith(
    { one: {} },
    { config: { profiles, worktree: { copy: ['.env'] } }, files: { '.gitignore': '.env\n' } },
  );
  project.agent('exit 127', 'broken');
  expectRefusal(await project.roundfix('implement', '--spec', 'demo'), /worktree\.copy.*\.env|\.env.*worktree\.copy/s);
  expect((await project.write({ '.env': '' }).roundfix('implement', '--spec', 'demo')).code).toBe(0);
  expect(project.notes('turns')).toEqual(['one 1']);
});

test('the Run Branch of work that was since squash-merged neither blocks nor comes back', async () => {
  const project = projectWith({ one: {} }).write({ 'one.txt': 'mine' });
  await implement(project);
  project
    .write({ 'one.txt': null })
    .sh('git switch -q main; git merge -q --squash $(git branch --list "roundfix/*"); git branch -qD feat/demo');
  project.commit('squashed', {
    'one.txt': 'as the reviewers wanted it',
    ...specFiles({ one: { status: 'completed' }, two: {} }),
  });
  expect((await implement(project)).code).toBe(0);
  expect([landedSubjects(project), project.read('one.txt')]).toEqual([
    ['feat: build two'],
    'as the reviewers wanted it',
  ]);
});
