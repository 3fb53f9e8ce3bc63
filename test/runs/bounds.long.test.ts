import { describe, expect, test } from 'vitest';
import { byItem, implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';
import {
  expectRefusal,
  HALF_THEN_REST,
  HOLD,
  IMPLEMENT,
  json,
  jsonLines,
  processesOf,
  runIds,
  untilHeld,
} from './support.ts';

const CHAIN = { one: {}, two: { needs: ['one'] } };
const FINISHED = {
  type: 'result',
  subtype: 'success',
  result: 'Done.',
  total_cost_usd: 0.5,
  usage: { input_tokens: 100, output_tokens: 200, cache_read_input_tokens: 600, cache_creation_input_tokens: 100 },
};

describe('a budget', () => {
  test.each([{ max_tokens: 1000 }, { max_cost_usd: 0.5 }])(
    'of %o ends the Run before the next turn',
    async (budget) => {
      const project = projectWith(CHAIN, { config: { budget } });
      project.write({
        '../bin/claude': `#!/bin/sh\ncat > /dev/null; ${WRITES_ITS_FILE}; echo '${JSON.stringify(FINISHED)}'\n`,
      });
      const run = () => project.roundfix('implement', '--spec', 'demo', '--agent', 'claude');
      const { code, stdout, stderr } = await run();
      expect([code, stdout]).toEqual([
        1,
        expect.stringContaining('BudgetExceeded: 1 completed, 0 failed, 0 skipped, 1 pending.'),
      ]);
      expect(stderr).toContain(`budget.${Object.keys(budget)[0]} was reached`);

      const shown = (await project.roundfix('runs', 'show', 'last')).stdout;
      expect(shown).toMatch(/^one\tcompleted\tVERIFIED\t1 attempt\(s\)\t\w+\t1000 tokens\t\$0.50\t/m);
      expect(shown).toContain('agent claude\t1 turn(s)\t1000 tokens\t$0.50\tcache hits 75%\nTokens: 1000');
      expect(jsonLines((await project.roundfix('events', 'last', '--filter', 'usage')).stdout)).toMatchObject([
        {
          scope_id: 'one',
          runtime: 'claude',
          tokens: 1000,
          cached_read_tokens: 600,
          cost_amount: 0.5,
          cost_currency: 'USD',
        },
      ]);
      expect((await run()).code).toBe(0);
    },
  );

  test('of time ends a turn in mid-stride, and keeps its edits', async () => {
    const project = projectWith({ one: {} }, { agent: HALF_THEN_REST });
    project.write({ '.roundfixrc.yml': 'budget: { max_run_duration: 10s }' });
    expect(await implement(project)).toMatchObject({ code: 1, stdout: expect.stringContaining('BudgetExceeded') });
    expect(processesOf(project)).toEqual([]);
    expect((await implement(project.write({ '.roundfixrc.yml': null, '../go': '' }))).code).toBe(0);
  });

  test.each(['max_tokens: lots', 'max_tokens: 0', 'max_cost_usd: -1', 'max_run_duration: 3'])(
    'of %s is refused',
    async (limit) => {
      const project = projectWith({ one: {} }).write({ '.roundfixrc.yml': `budget:\n  ${limit}\n` });
      expectRefusal(await implement(project), /\.roundfixrc\.yml:2: .*budget\.max_/);
    },
  );
});

describe('a rate limit', () => {
  const limited = (reset) =>
    `if [ ! -e "$SCRATCH/lifted" ]; then touch "$SCRATCH/lifted"; echo "Rate limit exceeded. Try again in ${reset}." >&2; exit 1; fi`;

  test('is waited out, with no attempt spent', async () => {
    const project = projectWith({ one: {} }, { agent: `${limited('1s')}; ${byItem({ 'one.1': 'touch draft' })}` });
    expect(await implement(project)).toMatchObject({ code: 0, stderr: expect.stringContaining('waiting until') });
    expect(project.notes('turns')).toEqual(['one 1', 'one 1', 'one 2']);
  });

  test('that outlasts the budget ends the Run, and fails no Task', async () => {
    const project = projectWith(
      { one: {} },
      { agent: `${limited('5h')}; ${WRITES_ITS_FILE}`, config: { budget: { max_run_duration: '2h' } } },
    );
    const { code, stdout, stderr } = await implement(project);
    expect([code, stdout]).toEqual([1, expect.stringContaining('one pending')]);
    expect(stderr).toMatch(/rate limit.*resets at/);
    expect((await implement(project)).code).toBe(0);
  });

  test('gives way to a fallback', async () => {
    const profiles = { general: { preferred: { runtime: 'scripted' }, fallbacks: [{ runtime: 'spare' }] } };
    const project = projectWith(CHAIN, { agent: limited('1h'), config: { profiles } }).agent(WRITES_ITS_FILE, 'spare');
    expect((await project.roundfix('implement', '--spec', 'demo')).code).toBe(0);
    expect(jsonLines((await project.roundfix('events', 'last', '--filter', 'agent-selection')).stdout)).toMatchObject([
      { runtime: 'scripted', status: 'active', selection_role: 'preferred' },
      { runtime: 'scripted', status: 'failed', reason_code: 'rate-limit' },
      { runtime: 'spare', status: 'active', selection_role: 'fallback', fallback_index: 1 },
      { runtime: 'spare', scope_id: 'two' },
    ]);
    expect((await json(project, 'runs', 'show', 'last')).agent).toBe('scripted');
  });

  test('is waited out when the fallback cannot work either', async () => {
    const profiles = { general: { preferred: { runtime: 'scripted' }, fallbacks: [{ runtime: 'spare' }] } };
    const project = projectWith({ one: {} }, { agent: `${limited('1s')}; ${WRITES_ITS_FILE}`, config: { profiles } });
    project.agent('echo "Not logged in" >&2; exit 1', 'spare');
    expect((await project.roundfix('implement', '--spec', 'demo')).code).toBe(0);
    expect(project.notes('turns')).toEqual(['one 1', 'one 1', 'one 1']);
  });

  test('is not waited for past a stop', async () => {
    const project = projectWith({ one: {} }, { agent: limited('1h') });
    const run = project.start(...IMPLEMENT);
    await until(() => run.output.stderr.includes('waiting until'));
    await project.roundfix('stop', 'last');
    expect(await run.done).toMatchObject({ code: 0, stdout: expect.stringContaining('Stopped: 0 completed') });
  });
});

test('runs.max_active counts the Runs of other repositories', async () => {
  const [busy, other] = [projectWith({ one: {} }, { agent: HOLD }), projectWith({ one: {} })];
  const config = '../home/.roundfix/config.yml';
  busy.write({ [config]: JSON.stringify({ ...JSON.parse(busy.read(config)), runs: { max_active: 1 } }) });
  const run = busy.start(...IMPLEMENT);
  await untilHeld(busy);
  const second = await implement(other, { env: { HOME: busy.home } });
  run.child.kill('SIGINT');
  await run.done;
  expectRefusal(second, /all that runs.max_active allows/);
});

test('notify.command hears how a Run ended, and cannot change that', async () => {
  const command = 'env | grep ^ROUNDFIX_ > "$SCRATCH/told"; echo no network; exit 7';
  const project = projectWith({ one: {} }, { config: { notify: { command } } });
  const { code, stderr } = await implement(project);
  const [id] = runIds(project);
  expect([code, stderr]).toEqual([0, expect.stringContaining('warning: notify.command exited 7: no network')]);
  expect(project.notes('told')).toEqual(
    expect.arrayContaining([
      `ROUNDFIX_RUN_ID=${id}`,
      'ROUNDFIX_OUTCOME=Clean',
      'ROUNDFIX_KIND=implement',
      'ROUNDFIX_TARGET=spec:demo',
      `ROUNDFIX_CONSOLE_LOG=${project.path(`.roundfix/runs/${id}/console.log`)}`,
      `ROUNDFIX_ATTACH_COMMAND=roundfix attach ${id}`,
    ]),
  );
  expect((await json(project, 'runs', 'show', id)).state).toBe('Clean');
});

test("with no command, the desktop's notifier is used", async () => {
  const project = projectWith({ one: {} }).write({ '../bin/notify-send': '#!/bin/sh\necho "$1|$2" > "$SCRATCH/told"' });
  await implement(project);
  expect(project.notes('told')).toEqual(['Roundfix: Clean|implement spec:demo']);
});
