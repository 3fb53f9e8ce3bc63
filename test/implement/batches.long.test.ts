import { describe, expect, test } from 'vitest';
import { byItem, implement, landedSubjects, projectWith, WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';

const IDS = [...'abcdef'];
const CHECK =
  'ls *.txt 2>/dev/null | tr -d "\\n" | sed "s/.txt//g; s/^/:/" >> "$SCRATCH/checks"; echo >> "$SCRATCH/checks"; test ! -e broken';
const pinned = (count) =>
  `[ $(cat "$SCRATCH"/project/.roundfix/runs/*/journal.jsonl | grep -c '"type":"pinned"') -ge ${count} ]`;

/** Six Tasks that come to wait in order, while the first one's own check holds up the line. */
function sixWaiting(scripts = {}, verification = { batch: 6 }) {
  const tasks = Object.fromEntries(IDS.map((id) => [id, {}]));
  tasks.a.verify = `test -f a.txt && { ${waitFor(pinned(6))}; sleep 0.3; }`;
  const inOrder = IDS.slice(1).map((id, at) => `${id}) ${waitFor(pinned(at + 1))}; sleep 0.1 ;;`);
  const allStarted = waitFor('[ $(wc -l < "$SCRATCH/turns") -ge 6 ]');
  return projectWith(tasks, {
    config: { defaults: { verification: CHECK }, worktree: { concurrency: 6 }, verification },
    agent: [allStarted, 'case $ROUNDFIX_WORK_ITEM in', ...inOrder, 'esac', byItem(scripts)].join('\n'),
  });
}

const trailers = (project) =>
  project
    .git('log', '--reverse', '--format=%T %(trailers:key=Roundfix-Checked-With,valueonly,separator=%x20)', 'main..')
    .split('\n')
    .map((line) => line.trim().split(' '));

describe('verification.batch', () => {
  test('lets waiting Tasks share one run, which their commits name and verify understands', async () => {
    const project = sixWaiting();
    const { code, stderr } = await implement(project);
    expect([
      code,
      project.git('log').match(/Verdict: VERIFIED/g).length,
      stderr.includes('verification.batch'),
    ]).toEqual([0, 6, false]);
    expect(project.notes('checks')).toEqual([':abcdef']);
    const commits = trailers(project);
    const [last] = commits.at(-1);
    expect(commits.map(([, shared]) => shared)).toEqual([...Array(5).fill(last), undefined]);

    expect(await project.roundfix('verify', 'main..HEAD')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('6 intact'),
    });
    const cut = await project.roundfix('verify', 'main..HEAD~2');
    expect([cut.code, cut.stdout]).toEqual([3, expect.stringContaining('a later tree, which is not in this range')]);
    expect((await project.roundfix('verify', '--rerun', 'main..HEAD')).code).toBe(0);
  });

  test('halves a red batch, and gives feedback to the culprit alone', async () => {
    const project = sixWaiting({ 'e.1': `${WRITES_ITS_FILE}; touch broken`, 'e.2': 'rm broken' });
    expect((await implement(project)).code).toBe(0);
    expect(project.notes('turns').filter((turn) => turn.endsWith('2'))).toEqual(['e 2']);
    expect(project.notes('checks').slice(0, 5)).toEqual([':abcdef', ':abc', ':abcd', ':abcde', ':abcde']);
    expect(landedSubjects(project)).toHaveLength(6);
  });

  test('never lands a red tree whose cure was left out of the batch', async () => {
    const project = sixWaiting({ b: `${WRITES_ITS_FILE}; touch half`, c: `touch whole` });
    project.commit('Want both', {
      '.roundfixrc.yml': project.read('.roundfixrc.yml').replace('test ! -e broken', 'test -e whole -o ! -e half'),
    });
    const { code, stdout } = await implement(project);
    expect([code, project.exists('half')]).toEqual([1, false]);
    expect(stdout.match(/^\w failed/gm)).toEqual(['b failed', 'c failed']);
  });

  test('is advised once to a Run that would have gained', async () => {
    const project = sixWaiting({}, {});
    expect((await implement(project)).stderr.match(/verification.batch: 6/g)).toHaveLength(1);
    expect(project.notes('checks')).toHaveLength(6);
  });
});

test('with room for several checks, each Task costs a bounded number of commands', async () => {
  const ids = Array.from({ length: 30 }, (_, index) => `t${index}`);
  const tasks = Object.fromEntries(
    ids.map((id) => [id, { verify: `echo ${id} >> "$SCRATCH/checks"; test -f ${id}.txt` }]),
  );
  const config = { worktree: { concurrency: 3 }, verification: { concurrency: 3 } };
  const project = projectWith(tasks, { config, agent: byItem({ t4: 'touch wrong' }) });
  expect((await implement(project)).code).toBe(1);
  expect(project.notes('checks').length).toBeLessThan(30 * 8);
});

test('a check that must run alone is not overtaken by those that came after it', async () => {
  const tasks = Object.fromEntries(IDS.map((id) => [id, { verify: `sleep 0.1; test -f ${id}.txt` }]));
  tasks.b.verify = 'test -e "$SCRATCH/tried" || { touch "$SCRATCH/tried"; exit 75; }; test -f b.txt';
  const project = projectWith(tasks, { config: { worktree: { concurrency: 4 }, verification: { concurrency: 2 } } });
  expect((await implement(project)).code).toBe(0);
  const events = project
    .sh('cat .roundfix/runs/*/journal.jsonl')
    .split('\n')
    .map((line) => JSON.parse(line));
  const upTo = (phase) =>
    events.slice(
      0,
      events.findIndex((event) => event.exclusive && event.phase === phase),
    );
  const count = (some, phase) => some.filter((event) => event.phase === phase).length;
  expect(count(upTo('started'), 'started')).toBe(count(upTo('waiting'), 'waiting'));
});
