import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRounds } from '../../src/documents/round.ts';
import { Scratch } from '../support/scratch.ts';

// Each folder of stored/ is what one release wrote, in a repository at another path and on another host. Never rewrite one.
const IMPLEMENT_RUN = 'run_20261225T145655Z_3cbaf1ce84f16a5e';

function restored(release = 'v1', branch = 'feat/search') {
  const stored = join(import.meta.dirname, 'stored', release);
  const project = new Scratch('shop');
  project.sh(`git init -q --template=; git fast-import --quiet < '${stored}/history.fast-export'`);
  project.git('switch', '-q', branch);
  cpSync(join(stored, 'checkout'), project.dir, { recursive: true });
  return project;
}

async function report(project, ...args) {
  const { code, stdout, stderr } = await project.roundfix(...args);
  expect(code, stderr).toBe(0);
  return args.includes('--json') ? JSON.parse(stdout) : stdout;
}

test('its journals are whole, and its Runs can be listed, shown and replayed', async () => {
  const project = restored();
  await report(project, 'storage', 'verify');
  const { runs } = await report(project, 'runs', 'list', '--state', 'all', '--json');
  expect(runs.map(({ kind, target, state }) => `${kind} ${target} ${state}`)).toEqual([
    'repair check:grep -q right total.txt Clean',
    'review branch:feat/search Unresolved',
    'implement spec:search Unresolved',
    'implement spec:export Unresolved',
    'resolve pr:1 Clean',
  ]);
  expect(await report(project, 'runs', 'show', IMPLEMENT_RUN)).toMatch(
    /task_01\tcompleted\tVERIFIED\t1 attempt.*task_02\tfailed\t-\t2 attempt/s,
  );
  const events = await report(project, 'events', IMPLEMENT_RUN, '--filter', 'task-status');
  const phases = events.match(/(?<="phase":")\w+/g);
  expect(phases).toEqual(['started', 'settled', 'started', 'verification_feedback', 'settled']);
  expect(await report(project, 'deliver', 'status')).toMatch(/^export\tparked\trun-unresolved/);
  expect(await report(project, 'window', 'show')).toContain('Cutoff: 2999-01-01 06:00 UTC');
});

test('its Spec goes on from the kept work, and its commits still verify', async () => {
  const project = restored().agent('sed s/half/whole/ query.txt > next && mv next query.txt');
  const { tasks } = await report(project, 'spec', 'show', 'search', '--json');
  expect(tasks.map(({ id, status, needs }) => [id, status, needs])).toEqual([
    ['task_01', 'completed', []],
    ['task_02', 'failed', ['task_01']],
  ]);
  await report(project, 'implement', '--spec', 'search', '--agent', 'scripted');
  expect(project.read('query.txt')).toBe('whole\n');
  expect(project.read('../prompt-task_02-1')).toContain('grep -q whole query.txt` exited 1');
  expect(await report(project, 'verify', 'main..HEAD')).toContain('2 intact, 1 with no verdict');
});

test('its held patch applies', async () => {
  const project = restored();
  expect(await report(project, 'repair', '--list')).toContain('VERIFIED  grep -q right total.txt');
  await report(project, 'repair', '--apply');
  expect(project.read('total.txt')).toBe('right\n');
});

test('its Review Issues keep their decisions, and an open one can be settled', async () => {
  const project = restored();
  const issues = readRounds(project.path('.roundfix/reviews/pr-1')).flatMap((round) => round.issues);
  expect(issues).toMatchObject([
    { title: 'Fix rounding.', status: 'resolved', severity: 'major', file: 'app.txt' },
    { title: 'Naming is unclear.', status: 'invalid' },
  ]);
  await report(project, 'review', 'dispose', 'F1', '--dismiss', '--evidence', 'It is rebuilt on start');
  expect(project.sh('cat .roundfix/reviews/branch-*/round-001/issue_001.md')).toContain('status: invalid');
});

test('its work shows in status, which it did not have', async () => {
  const { items } = await report(restored(), 'status', '--json');
  expect(items.map(({ state }) => state)).toEqual(expect.arrayContaining(['failed', 'ready']));
});

test("the second release's jobs are listed, answered and applied, and its batch verifies", async () => {
  const project = restored('v2', 'main').agent('mv draft.txt redis.txt');
  await report(project, 'storage', 'verify');
  const { items } = await report(project, 'status', '--json');
  expect(items.map(({ state, title }) => `${state}: ${title}`)).toEqual([
    'question: Keep the sessions',
    'ready: Set the currency',
    'ready: Add a limit',
    'ready: Spec tags',
  ]);
  expect(items[2].summary).toContain('but not to the manual');

  await report(project, 'answer', items[0].id, 'redis');
  expect(project.git('show', 'sessions:redis.txt')).toBe('draft');
  await report(project, 'repair', '--apply');
  expect(project.read('currency.txt')).toBe('eur\n');
  expect(await report(project, 'verify', 'main..feat/tags')).toMatch(/landed in a batch.*2 intact/s);
});

test("the third release's job is shown on its renamed branch, with the words of the chosen proposal", async () => {
  const project = restored('v3', 'main');
  await report(project, 'storage', 'verify');
  const { items } = await report(project, 'status', '--json');
  expect(items).toMatchObject([{ state: 'ready', branch: 'page-limit', summary: 'Added a limit in 1 line(s).' }]);
});
