import { expect, test } from 'vitest';
import { implement, leftoverRefs, projectWith, waitFor } from '../support/implementing.ts';

test('proposals are made side by side; the smallest that passes lands, and the others are kept', async () => {
  const agent = `${waitFor('[ $(wc -l < "$SCRATCH/turns") -ge 3 ]')}
    if mkdir "$SCRATCH/a"; then seq 9 > one.txt; elif mkdir "$SCRATCH/b"; then seq 2 > one.txt; else seq 1 > other; fi`;
  const project = projectWith({ one: {} }, { agent });
  const { code, stdout } = await implement(project, '--best-of', '3');
  expect([code, project.read('one.txt'), project.notes('turns').length, leftoverRefs(project)]).toEqual([
    0,
    '1\n2\n',
    3,
    '',
  ]);
  expect(stdout).toMatch(
    /note: best of 3: proposal \d \(scripted\) is one of 2 that are VERIFIED, and is the smallest change/,
  );
  const [, larger] = /: VERIFIED; kept at (.*)/.exec(stdout);
  expect(project.git('apply', '--numstat', larger)).toContain('9\t0\tone.txt');
  expect(stdout).toMatch(/: still-red: .*; kept at /);
});

test.each(['0', '9', '2.5', '-1', 'scripted,', 'scripted,nobody', 'scripted,gemini'])(
  '--best-of %s is refused',
  async (value) => {
    const project = projectWith({ one: {} });
    expect([(await implement(project, `--best-of=${value}`)).code, project.notes('turns')]).toEqual([2, []]);
  },
);

test('a model goes to the one agent that --best-of names, and is refused where it names several', async () => {
  const agent = 'echo "$ROUNDFIX_MODEL" | tee one.txt >> "$SCRATCH/models"';
  const project = projectWith({ one: {} }, { agent }).agent(agent, 'other');
  const run = (names) => project.roundfix('implement', '--spec', 'demo', '--model', 'big', '--best-of', names);
  expect(await run('scripted,other')).toMatchObject({ code: 2, stderr: expect.stringContaining('runtimes.') });
  expect([(await run('other,other')).code, project.notes('models')]).toEqual([0, ['big', 'big']]);
});

test('an answer goes to the agent whose rejected proposal was kept', async () => {
  const asks = `if grep -q 'The long way' "$PROMPT"; then touch one.txt; else touch draft; echo 'BLOCKED: which way?'; fi`;
  const project = projectWith({ one: {} }, { agent: 'true' }).agent(asks, 'other');
  await project.roundfix('do', 'Add one', '--best-of', 'scripted,other');
  const [{ id }] = JSON.parse((await project.roundfix('status', '--json')).stdout).items;
  expect([
    (await project.roundfix('answer', id, 'The long way')).code,
    project.git('log', '--all', '--format=%h', '--', 'one.txt'),
  ]).toEqual([0, expect.stringMatching(/\w/)]);
});
