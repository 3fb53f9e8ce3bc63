import { describe, expect, test } from 'vitest';
import { byItem, implement, projectWith } from '../support/implementing.ts';
import { BINARY, until } from '../support/scratch.ts';
import {
  expectRefusal,
  HOLD,
  IMPLEMENT,
  json,
  jsonLines,
  release,
  runIds,
  untilHeld,
  untilNoProcesses,
} from './support.ts';

describe('a finished Run', async () => {
  const title = '<img src=x onerror=alert(1)> \u001b[2J& co';
  const project = projectWith(
    { good: { title }, bad: { verify: 'sh check.sh' }, blocked: { needs: ['bad'] } },
    {
      agent: byItem({ bad: 'printf "caf\\351 $ROUNDFIX_RUN_ID\\n" > draft.txt' }),
      files: { 'check.sh': 'echo "AssertionError at $PWD/x.js:$$: expected 3, got 4 in 0.$$ ms"; exit 1' },
    },
  );
  const ran = await implement(project);
  const [id] = runIds(project);

  test('printed plain lines, which its Console Log and attach repeat', async () => {
    const lines = (text) => text.split('\n').filter((line) => line.startsWith('['));
    const log = project.read(`.roundfix/runs/${id}/console.log`);
    expect(ran.stderr).toMatch(/^\[\d\d:\d\d:\d\d\] good: completed VERIFIED [0-9a-f]{7}$/m);
    expect(ran.stderr + log).not.toContain('\u001b');
    expect(log).toContain(ran.stdout);
    expect(lines(log)).toEqual(lines(ran.stderr));
    const attached = await project.roundfix('attach', id, '--no-input');
    expect([attached.code, lines(attached.stdout)]).toEqual([0, lines(log)]);
  });

  test('streams as roundfix-events/v1, from any folder', async () => {
    const { code, stdout } = await project.roundfix('events', id, { cwd: '..' });
    const events = jsonLines(stdout);
    expect(code).toBe(0);
    for (const [index, event] of events.entries()) {
      expect(Object.keys(event).slice(0, 5)).toEqual(['schema', 'run_id', 'category', 'time', 'cursor']);
      expect(event).toMatchObject({ schema: 'roundfix-events/v1', run_id: id });
      expect(event.cursor).toBeGreaterThan(events[index - 1]?.cursor ?? 0);
      expect(Object.values(event).filter((value) => !value && value !== false)).toEqual([]);
    }
    const statuses = events.filter(({ category, work_item }) => category === 'task-status' && work_item !== 'good');
    expect(statuses.map(({ summary }) => summary)).toEqual([
      'Task bad phase started status in_progress.',
      'Task bad phase verification_feedback status in_progress.',
      'Task bad phase settled status failed.',
      'Task blocked phase skipped status skipped.',
    ]);
    const failed = events.find(({ phase }) => phase === 'failed');
    expect(failed).toMatchObject({ work_item: 'bad', attempt: 1, command: 'sh check.sh' });
    expect(project.read(failed.diagnostic_path)).toContain('expected 3');
    expect(events.at(-1)).toMatchObject({ outcome: 'Unresolved', attach_command: `roundfix attach ${id}` });
  });

  test("shows each Task's label, attempts and logs, and never a zero for what is unknown", async () => {
    const { stdout } = await project.roundfix('runs', 'show', id);
    expect(stdout).toMatch(new RegExp(`^Run ${id}: implement demo Unresolved\ngood\tcompleted\tVERIFIED\t1 attempt`));
    expect(stdout).toContain('Tokens: not reported for 3 turn(s).');
    const { schema, tasks } = await json(project, 'runs', 'show', 'last');
    expect(schema).toBe('roundfix/runs-show/v1');
    expect(tasks).toMatchObject([
      { id: 'good', label: 'VERIFIED', commit: project.git('rev-parse', 'HEAD'), tokens: null },
      { id: 'bad', status: 'failed', attempts: 2, reason: 'still-red' },
      { id: 'blocked', status: 'skipped', attempts: 0 },
    ]);
    expect(tasks[1].logs.map((log) => project.exists(log))).toContain(true);
  });

  test('becomes one page, in which a title is only text', async () => {
    const { stdout } = await project.roundfix('runs', 'show', id, '--html', '../run.html');
    const page = project.read(stdout.trim());
    expect(page).toContain('&#60;img src=x onerror=alert(1)&#62;');
    expect(page).toContain('+++ b/draft.txt');
    expect(page).not.toMatch(/<img|<script|<link|https?:/);
  });

  test('gives its kept work as a patch that applies, byte for byte', () => {
    project.sh(`node "${BINARY}" runs diff --spec demo --task bad > ../kept.patch`);
    project.sh('git apply ../kept.patch');
    expect(project.sh('od -An -tx1 -N4 draft.txt; rm draft.txt').split(/\s+/).join('')).toBe('636166e9');
  });

  test('that fails the same way again is called a repeat', async () => {
    expect((await implement(project)).stderr).toContain(`bad: this is a repeat: it failed the same way in ${id}`);
    const lines = (await project.roundfix('runs', 'causes')).stdout.trimEnd().split('\n');
    expect(lines[0]).toMatch(
      new RegExp(`^verification demo/bad ${id} attempt-1 implementation-defect \\w{12}: sh check.sh$`),
    );
    expect(lines[4]).toMatch(/^ {2}repeated 4 times in 2 Run\(s\), by demo\/bad: AssertionError .* expected 3, got 4/);
    expect(lines[5]).toMatch(
      /^Causes: 4 item\(s\) from 2 terminal Spec Run\(s\) in window \*\.\.\*; .*implementation-defect 4/,
    );
    expect((await json(project, 'runs', 'causes', '--until', '2001-01-01')).items).toEqual([]);
  });
});

test('a detached Run is followed, and a graceful stop lets the Task in hand settle', async () => {
  const project = projectWith({ first: {}, second: { needs: ['first'] } }, { agent: `${HOLD}; ${byItem({})}` });
  const detached = await project.roundfix(...IMPLEMENT, '--detach');
  const [id] = runIds(project);
  const log = `.roundfix/runs/${id}/console.log`;
  expect([detached.code, ...detached.stdout.split('\n')]).toEqual([
    0,
    `Run ID: ${id}`,
    `Console Log: ${project.path(log)}`,
    `Attach: roundfix attach ${id}`,
    `Supervisor monitor: roundfix events ${id} --follow --filter outcome`,
    `Stop: roundfix stop ${id}`,
    '',
  ]);
  const supervisor = project.start('events', id, '--follow', '--filter', 'outcome');
  await untilHeld(project);

  expectRefusal(await project.roundfix(...IMPLEMENT, '--detach'), `another Run is active .*${id}`);
  expect((await project.roundfix('runs', 'list')).stdout).toMatch(
    new RegExp(`^${id}  Active  implement  spec:demo  scripted  \\S+Z  running \\w+  feat/demo\n$`),
  );
  expect((await project.roundfix('stop', '--spec', 'demo')).stdout).toContain(
    `Roundfix Stop Request recorded\n\nRun:\n  ID: ${id}\n  State: Active\n  Kind: implement\n  Spec: demo\n`,
  );
  release(project);

  expect(jsonLines((await supervisor.done).stdout)).toMatchObject([{ category: 'outcome', outcome: 'Stopped' }]);
  await until(() => project.read(log).includes('first completed — Build first\nsecond pending'));
  expect(project.notes('turns')).toEqual(['first 1']);
  expect(await project.roundfix('stop', id)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Roundfix Run stopped/),
  });
  await untilNoProcesses(project);
});
