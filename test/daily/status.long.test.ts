import { expect, test } from 'vitest';
import { deliver, deliverable, implementsAndReviews, readyToDeliver } from '../support/delivering.ts';
import { byItem, implement, projectWith, WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';
import { repository, until } from '../support/scratch.ts';
import { dailyProject, json, lastPrompt, states, status, untilItem } from './support.ts';

const ASKS = `if grep -q 'The long way' "$PROMPT"; then ${WRITES_ITS_FILE}; else printf 'Short: a list. Long: a tree.\\nBLOCKED: which way?\\n'; fi`;

test("a Spec's Tasks are answered one at a time, from any branch, and the Spec then goes on", async () => {
  const agent = byItem({ a: `${WRITES_ITS_FILE}; echo 'I left out the cache.'`, b: ASKS, d: 'echo x > other.txt' });
  const project = projectWith({ a: {}, b: {}, c: { needs: ['b'] }, d: {} }, { agent });
  const { stdout, stderr } = await implement(project, '--branch', 'work');
  expect(stdout).toMatch(/^a completed — .*\n {2}> I left out the cache\.$/m);
  expect(stdout).toContain('  > Short: a list. Long: a tree.');
  const [question, failure, ...rest] = await status(project);
  expect([question.title, question.state, failure.state, rest]).toEqual(['demo/b: Build b', 'question', 'failed', []]);
  expect(stderr).toContain(`answer: ${question.next}`);

  const turns = project.notes('turns').length;
  expect((await project.roundfix('answer', question.id, 'The long way')).code).toBe(0);
  expect(project.notes('turns').slice(turns)).toEqual(['b 1']);
  expect(lastPrompt(project, 'b')).toMatch(/Long: a tree[\s\S]*The long way/);
  expect(await states(project)).toEqual(['failed']);

  project.agent(WRITES_ITS_FILE);
  await project.roundfix('answer', failure.id, 'Name the file after the Task');
  const [spec] = await status(project);
  expect(spec).toMatchObject({ state: 'interrupted', summary: expect.stringContaining('1 Task(s) are still to do') });
  await project.roundfix('answer', spec.id);
  expect(await status(project)).toMatchObject([
    { id: spec.id, state: 'ready', summary: 'I left out the cache.', next: 'git merge work' },
  ]);
  project.git('branch', '-D', 'work');
  expect(await status(project)).toEqual([]);
});

test('a question in a Run that is still going is listed at once, and its answer waits for that Run', async () => {
  const agent = byItem({ a: ASKS, b: `${waitFor('[ -f "$SCRATCH/go" ]')}; ${WRITES_ITS_FILE}` });
  const project = projectWith({ a: {}, b: {} }, { agent });
  const run = project.start('implement', '--spec', 'demo');
  const { id } = await untilItem(project, ({ state }) => state === 'question');
  const answering = project.start('answer', id, 'The long way');
  await until(() => answering.output.stderr.includes('is still at work'));
  project.write({ '../go': '' });
  expect([(await run.done).code, (await answering.done).code]).toEqual([1, 0]);
  expect(await status(project)).toMatchObject([{ state: 'ready', next: 'git switch main && git merge feat/demo' }]);
});

test("a repair's question is answered, and its patch waits with the agent's words until it is applied", async () => {
  const agent = `if grep -q 'The long way' "$PROMPT"; then echo right > a.txt; echo 'Only a.txt is mended.'; else echo 'Short or long?'; fi`;
  const project = repository({ 'a.txt': 'wrong\n' }).agent(agent);
  expect((await project.roundfix('repair', '--cmd', 'grep -q right a.txt')).stdout).toContain('> Short or long?');
  const [{ id }] = await status(project);
  const { code, stdout } = await project.roundfix('answer', id, 'The long way');
  expect([code, stdout]).toEqual([0, expect.stringContaining('> Only a.txt is mended.')]);
  expect(lastPrompt(project, 'repair')).toContain('Short or long?');
  expect(await status(project)).toMatchObject([
    { state: 'ready', label: 'VERIFIED', summary: 'Only a.txt is mended.' },
  ]);
  await project.roundfix('repair', '--apply');
  expect(await status(project)).toEqual([]);
});

test('a delivery is listed by its question, which `answer` puts back in the queue, and then by its park', async () => {
  const { project } = await readyToDeliver(deliverable('cart'), { agent: implementsAndReviews(ASKS) });
  await deliver(project, 'cart', '--no-merge');
  const items = await status(project);
  expect(items).toMatchObject([{ state: 'question' }]);
  await project.roundfix('answer', items[0].id, 'The long way');
  expect(await status(project)).toMatchObject([
    { state: 'ready', title: 'Delivery of cart', summary: expect.stringContaining('merge-withheld') },
  ]);
});

test('a doubtful commit comes before a ready one, and a dismissal lasts without the cache', async () => {
  const project = dailyProject('echo 1 > a.txt');
  await project.roundfix('do', 'Checked');
  project.write({ '.roundfixrc.yml': '{}' });
  const doubtful = await json(project, 'do', 'Unchecked');
  const { stdout } = await project.roundfix('status');
  expect(stdout).toMatch(
    /^LOOK \w+ Unchecked\n {2}UNVERIFIED · 1 file changed[\s\S]*no check[\s\S]*\nREADY \w+ Checked\n/,
  );

  expect((await project.roundfix('status', '--dismiss', doubtful.id)).stdout).toContain('is left as it is');
  project.write({ '.roundfix/status-cache.json': '{"format":' });
  expect(await states(project)).toEqual(['ready']);
  expect(project.git('log', '-1', '--format=%s', doubtful.branch)).toBe('feat: unchecked');
});

test("a review's open findings wait until their branch is merged", async () => {
  const project = repository().agent(`printf -- '- [high] a.txt:1 It is wrong\\nNOT APPROVED\\n'`);
  project.git('switch', '-qc', 'topic');
  await project.commit('change', { 'a.txt': 'x\n' }).roundfix('review');
  expect(await status(project)).toMatchObject([
    { state: 'failed', title: 'review topic', summary: expect.stringContaining('1 finding(s) are open') },
  ]);
  project.sh('git switch -q main; git merge -q topic');
  expect(await status(project)).toEqual([]);
});

test('in a long history an old job still waits and can be answered, and one that was merged is read no more', async () => {
  const project = dailyProject('date +%N > new.txt');
  const merged = await json(project, 'do', 'Merged');
  project.git('merge', '-q', merged.branch);
  const waiting = await json(project, 'do', 'Waiting');
  await project.roundfix('verify', '--diff', 'HEAD^');
  project.sh('cd .roundfix/runs; last=$(ls | tail -1); for n in $(seq 100 220); do cp -r $last ${last%???}$n; done');
  expect(await status(project)).toMatchObject([{ id: waiting.id }]);
  expect(project.read('.roundfix/status-cache.json')).not.toContain(merged.branch);

  expect(await json(project, 'answer', waiting.id, 'Once more')).toMatchObject({ code: 0, branch: waiting.branch });
  expect(await status(project)).toMatchObject([{ id: waiting.id, state: 'ready' }]);
});

test('a question stays listed, and is answered there, when its branch is renamed and nothing has landed', async () => {
  const project = projectWith({ a: {} }, { agent: `git -C "$SCRATCH/project" branch -m better; ${ASKS}` });
  await implement(project);
  const items = await status(project);
  expect(items).toMatchObject([{ state: 'question', branch: 'better' }]);
  expect((await project.roundfix('answer', items[0].id, 'The long way')).code).toBe(0);
  expect(project.git('show', 'better:a.txt')).toBe('a');
});
