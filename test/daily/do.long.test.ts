import { expect, test } from 'vitest';
import { leftoverRefs, waitFor } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';
import { ASKS_FIRST, branches, dailyProject, json, lastPrompt, states, status, untilItem } from './support.ts';

const subjects = (project, branch) => project.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n');
const GO = waitFor('[ -f "$SCRATCH/go" ]');

test('five jobs at once from a dirty checkout, one asking and one killed, all end as judged branches', async () => {
  // The prompt is read anew, since all five share one name for the kept copy.
  const project = dailyProject('').write({
    '../agent-scripted': `#!/bin/sh
prompt=$(cat); name=$(echo "$prompt" | sed -n 's/^Write the file //p' | head -1)
echo "$name" >> "$SCRATCH/turns"; mkdir -p "$SCRATCH/busy"; touch "$SCRATCH/busy/$name"
ls "$SCRATCH/busy" | wc -l >> "$SCRATCH/at-once"
${GO}
rm "$SCRATCH/busy/$name"
case "$name.$prompt" in
  asks.*Blue*) ;;
  asks.*) echo 'Red or blue?'; exit ;;
  killed.*) [ -f half.txt ] || { echo half > half.txt; touch "$SCRATCH/halfway"; sleep 600; } ;;
esac
echo "$name" > "$name.txt"; echo "Wrote $name."`,
    'notes.txt': 'edited\n',
    'new.txt': 'new\n',
  });
  const before = project.git('status', '--short', '--branch');
  const names = ['a', 'b', 'c', 'asks', 'killed'];
  const jobs = names.map((name) => project.start('do', `Write the file ${name}`, '--verify', `test -f ${name}.txt`));
  await until(() => project.notes('at-once').length === 3);
  await until(
    async () => (await status(project)).filter(({ summary }) => /waiting for its turn/.test(summary)).length === 2,
  );
  expect(await states(project)).toEqual(Array(5).fill('running'));

  project.write({ '../go': '' });
  await until(() => project.exists('../halfway'));
  jobs[4].child.kill('SIGKILL');
  expect((await Promise.all(jobs.map(({ done }) => done))).map(({ code }) => code)).toEqual([0, 0, 0, 3, 'SIGKILL']);
  expect(Math.max(...project.notes('at-once').map(Number))).toBe(3);
  const waiting = await status(project);
  expect(waiting.map(({ state }) => state)).toEqual(['question', 'ready', 'ready', 'ready', 'interrupted']);

  expect(waiting[4].next).toBe(`roundfix answer ${waiting[4].id}`);
  const answers = [project.roundfix('answer', waiting[0].id, 'Blue'), project.roundfix('answer', waiting[4].id)];
  expect((await Promise.all(answers)).map(({ code }) => code)).toEqual([0, 0]);
  const done = await status(project);
  expect(done.map(({ state, label }) => `${state} ${label}`)).toEqual(Array(5).fill('ready VERIFIED'));
  expect(project.git('show', `${waiting[4].branch}:half.txt`)).toBe('half');
  expect(project.notes('turns').sort()).toEqual([...names, 'asks', 'killed'].sort());
  expect([project.git('status', '--short', '--branch'), leftoverRefs(project)]).toEqual([before, '']);
});

test('a message to a running job is acted on before anything lands, even one that comes during the checks', async () => {
  const check = `[ ! -f first.txt ] || [ -f third.txt ] || { touch "$SCRATCH/checking"; ${waitFor('[ -f "$SCRATCH/pass" ]')}; }`;
  const agent = `echo 1 > first.txt; ${GO}; for n in second third; do grep -q "Add the $n" "$PROMPT" && echo 1 > $n.txt; done; true`;
  const project = dailyProject(agent, { config: { defaults: { verification: check } } });
  const job = project.start('do', 'Write some files', '--branch', 'files');
  await until(() => project.notes('turns').length === 1);
  const [{ id }] = await status(project);
  expect(await json(project, 'answer', id, 'Add the second')).toMatchObject({ code: 0, outcome: 'delivered' });
  expect((await project.roundfix('status', '--dismiss', id)).stderr).toContain('is still running');
  project.write({ '../go': '' });
  await until(() => project.exists('../checking'));
  await project.roundfix('answer', id, 'Add the third');
  project.write({ '../pass': '' });

  expect((await job.done).code).toBe(0);
  expect(subjects(project, 'files')).toHaveLength(1);
  expect(project.git('diff', '--name-only', 'main', 'files')).toBe('first.txt\nsecond.txt\nthird.txt');
});

test('a failure takes guidance, a finished job takes a further commit, and the same command pays for nothing twice', async () => {
  const project = dailyProject(`
if grep -q 'sort them' "$PROMPT"; then echo sorted >> list.txt; echo Sorted.
elif grep -q 'Remove the marker' "$PROMPT"; then rm broken; echo 'Shall stay unsorted, unless you say so.'
else echo a > list.txt; touch broken; echo 'It should pass.'; fi`);
  const failed = await json(project, 'do', 'List the users', '--verify', 'test -f list.txt');
  expect(failed).toMatchObject({ code: 1, state: 'failed' });
  expect(await status(project)).toMatchObject([
    { state: 'failed', summary: expect.stringMatching(/exited 1[\s\S]*It should pass/), diffstat: { files: 2 } },
  ]);

  project.commit('meanwhile', { 'later.txt': 'x\n' });
  const { branch, code } = await json(project, 'answer', failed.id, 'Remove the marker');
  expect([code, subjects(project, branch)]).toEqual([0, ['feat: list the users']]);
  expect(project.git('show', `${branch}:later.txt`)).toBe('x');

  const turns = project.notes('turns').length;
  const again = await json(project, 'do', 'List the users', '--verify', 'test -f list.txt');
  expect([again.code, again.id, project.notes('turns').length]).toEqual([0, failed.id, turns]);

  expect((await project.roundfix('answer', failed.id, 'Yes, please sort them by name')).code).toBe(0);
  expect(lastPrompt(project)).toMatch(/sort them by name[\s\S]*List the users[\s\S]*Shall stay unsorted/);
  expect(subjects(project, branch)).toEqual(['feat: list the users', 'feat: sort them by name']);
  expect(await status(project)).toMatchObject([{ state: 'ready', diffstat: { files: 1, insertions: 2 } }]);

  project.sh(`git merge -q --squash ${branch}; git commit -qm squashed`);
  expect(await status(project)).toEqual([]);
  project.commit('rewrite', { 'list.txt': 'other\n' });
  expect(await status(project)).toEqual([]);
});

test('--hold makes one patch of all its changes, and no branch', async () => {
  const project = dailyProject(
    `grep -q 'a third' "$PROMPT" && n=three || n=two; echo $n >> notes.txt; echo "Added $n."`,
  );
  project.write({ '../request.md': Buffer.from('\ufeff# More notes\r\n\r\nAdd one.\r\n', 'utf16le') });
  const { id, state, title } = await json(project, 'do', '--from', '../request.md', '--hold');
  expect([state, title]).toEqual(['held', 'More notes']);
  expect((await project.roundfix('answer', id, 'Add a third note')).code).toBe(0);
  expect([branches(project), leftoverRefs(project), project.read('notes.txt')]).toEqual([['main'], '', 'one\n']);

  const items = await status(project);
  expect(items).toMatchObject([
    { id, state: 'ready', summary: 'Added two.\n\nAdded three.', diffstat: { insertions: 2 } },
  ]);
  expect((await project.roundfix('repair', '--show')).stdout).toMatch(/> Added two\.[\s\S]*> Added three\./);
  expect((await project.roundfix(...items[0].next.split(' ').slice(1))).code).toBe(0);
  expect([project.read('notes.txt'), await status(project)]).toEqual(['one\ntwo\nthree\n', []]);
});

test('--review fixes what is found, and a message that comes during the review becomes a further commit', async () => {
  const project = dailyProject(`case $ROUNDFIX_ROLE in
  review) if [ -f fixed.txt ]; then touch "$SCRATCH/reviewing"; ${GO}; echo APPROVED
    else printf -- '- [high] a.txt:1 It is wrong\\nNOT APPROVED\\n'; fi ;;
  fix) echo 1 > fixed.txt ;;
  *) grep -q 'file b' "$PROMPT" && echo 1 > b.txt || echo 1 > a.txt ;;
esac`);
  const job = project.start('do', 'Write the file a', '--review', '--branch', 'topic');
  await until(() => project.exists('../reviewing'));
  await project.roundfix('answer', 'topic', 'Also write the file b');
  project.write({ '../go': '' });
  expect(await job.done).toMatchObject({ code: 0, stdout: expect.stringContaining('scripted: approved') });
  expect(subjects(project, 'topic')).toEqual([
    'feat: write the file a',
    'fix: address the findings of review round 1',
    'feat: write the file b',
  ]);
});

test('--best-of lands the proposal that passes, and its author gets the next message', async () => {
  const project = dailyProject('touch broken').agent('echo more >> good.txt; echo Mine works.', 'able');
  const job = await json(project, 'do', 'Write it', '--best-of', 'scripted,able');
  expect(job).toMatchObject({ code: 0, summary: 'Mine works.' });
  expect(await states(project)).toEqual(['ready']);
  const turns = project.notes('turns').length;
  expect((await project.roundfix('answer', job.id, 'Write some more')).code).toBe(0);
  expect([project.git('show', `${job.branch}:good.txt`), project.notes('turns').length]).toEqual([
    'more\nmore',
    turns + 1,
  ]);
});

test('a detached job is known to `stop` and `runs show` by its id, and goes on in the background', async () => {
  const project = dailyProject(`${GO}\n${ASKS_FIRST}`);
  expect((await project.roundfix('do', 'Keep the sessions', '--detach')).stdout).toMatch(/^Run ID: run_/);
  await until(() => project.notes('turns').length === 1);
  const [{ id }] = await status(project);
  expect((await project.roundfix('stop', id, '--force')).code).toBe(0);
  await untilItem(project, ({ state }) => state === 'interrupted');
  project.write({ '../go': '' });
  expect((await project.roundfix('answer', id, 'Use the second', '--detach')).code).toBe(0);
  await untilItem(project, ({ state }) => state === 'ready');
  expect((await project.roundfix('runs', 'show', id)).stdout).toContain('kept in redis');
});

test('a job that a red repository refused goes on from the commit that mends it', async () => {
  const project = dailyProject('echo 1 > a.txt', { files: { broken: '' } });
  expect(await project.roundfix('do', 'Write it')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not green'),
  });
  const [item] = await status(project);
  expect([item.state, project.notes('turns')]).toEqual(['failed', []]);
  project.commit('mend', { broken: null });
  expect((await project.roundfix('answer', item.id)).code).toBe(0);
});

test('a finished job that no longer merges is carried over by its agent, and judged again', async () => {
  const project = dailyProject(`
    if grep -q '<<<<' notes.txt; then printf 'one\\nmine\\ntwo\\n' > notes.txt; echo 'Kept both.'
    elif grep -q 'further one' "$PROMPT"; then echo more > more.txt; echo 'It is untested.'
    else echo two >> notes.txt; fi`);
  const { id, branch } = await json(project, 'do', 'Add a second note');
  await project.roundfix('answer', id, 'Add one more file');
  const before = project.git('rev-parse', branch);
  project.commit('Mine', { 'notes.txt': 'one\nmine\n' });
  expect(await status(project)).toMatchObject([
    { summary: expect.stringContaining('conflicts with main in notes.txt'), next: `roundfix answer ${id}` },
  ]);

  expect(await json(project, 'answer', id)).toMatchObject({ code: 0, branch: `${branch}-2`, summary: 'Kept both.' });
  expect(project.git('rev-parse', branch)).toBe(before);
  const [{ next, summary }] = await status(project);
  expect(summary).toBe('It is untested.\n\nKept both.');
  project.sh(`${next} --ff-only`);
  expect([project.read('notes.txt'), project.read('more.txt')]).toEqual(['one\nmine\ntwo\n', 'more\n']);
  expect(await status(project)).toEqual([]);
});

test('a failure names its tests', async () => {
  const project = dailyProject('touch broken', {
    config: { defaults: { verification: 'node --test' } },
    files: {
      'a.test.js':
        "require('node:test')('is whole', () => require('node:assert')(!require('node:fs').existsSync('broken')));",
    },
  });
  await project.roundfix('do', 'Break it');
  expect((await status(project))[0].summary).toBe('`node --test` exited 1\nfailing: is whole');
});
