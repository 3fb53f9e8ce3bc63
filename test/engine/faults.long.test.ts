import { describe, expect, test } from 'vitest';
import { implement, landedSubjects, projectWith, WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';
import { FAST_CLOCK, journalled, scriptedClaude } from '../support/unattended.ts';

const WITH_FALLBACK = {
  profiles: { general: { preferred: { runtime: 'claude' }, fallbacks: [{ runtime: 'scripted' }] } },
};
const SUCCEEDS = `${WRITES_ITS_FILE}; finish`;

const withClaude = (script, config, tasks = { one: {} }) => scriptedClaude(projectWith(tasks, { config }), script);
const leaveAlone = (project) => project.roundfix('implement', '--spec', 'demo', FAST_CLOCK);
const waits = (project) => journalled(project, 'note').filter(({ text }) => text.includes('waiting until'));

describe('a service that fails', () => {
  test.each([
    [529, 'Overloaded'],
    [503, 'You have hit your usage limit'],
    [429, 'Slow down'],
    ['null', 'API Error: Connection error.'],
    ['null', 'getaddrinfo EAI_AGAIN api.example.test'],
  ])('with %s %j is tried again, and costs no attempt', async (status, message) => {
    const project = withClaude(`[ $CALL -gt 5 ] || refuse ${status} '${message}'; ${SUCCEEDS}`);
    expect((await leaveAlone(project)).code).toBe(0);
    expect(project.notes('calls').map((call) => call.slice(0, 5))).toEqual(Array(6).fill('one 1'));
    const times = waits(project).map(({ text }) => Date.parse(text.split(' ').at(-1)));
    expect(times[4] - times[3]).toBeGreaterThanOrEqual(60_000);
  });

  test('gets three more tries before its fallback, which goes on from what was written', async () => {
    const project = withClaude('echo half > draft.txt; refuse 529 Overloaded', WITH_FALLBACK);
    expect((await leaveAlone(project)).code).toBe(0);
    expect([project.notes('calls').length, project.notes('turns')]).toEqual([4, ['one 1']]);
    expect(project.read('../prompt-one-1')).toMatch(/Build one[\s\S]*cut short/);
    expect(project.read('draft.txt')).toBe('half\n');
  });

  test('for good ends the Run after six hours, with the Task still pending', async () => {
    const project = withClaude('refuse 500 Broken');
    const { code, stdout, stderr } = await leaveAlone(project);
    expect([code, stdout]).toEqual([1, expect.stringContaining('one pending')]);
    expect(stderr).toContain('waited for 6 hours at most');
    expect(waits(project).length).toBeGreaterThan(70);
  });
});

describe('a quota', () => {
  const spent = (message) => `[ $CALL -gt 1 ] || refuse 429 "${message}"; ${SUCCEEDS}`;

  test('of five hours is waited for, once for each Task, and is no stall', async () => {
    const project = withClaude(spent("You've hit your 5-hour limit. Try again in 4h 59m"), undefined, {
      one: {},
      two: { needs: ['one'] },
    });
    expect((await leaveAlone(project)).code).toBe(0);
    expect(waits(project)).toHaveLength(2);
  });

  test('that names no time is asked about again', async () => {
    expect((await leaveAlone(withClaude(spent('Usage limit reached')))).code).toBe(0);
  });

  test.each([
    ['renews in days', 'Weekly limit reached. Try again in 3 days', undefined, '6 hours at most'],
    ['is money', "You've hit your monthly spend limit", undefined, 'is out of quota'],
    ['outlasts the budget', 'Usage limit reached. Try again in 3h', { max_run_duration: '2h' }, 'max_run_duration'],
  ])('that %s ends the Run at once, and fails no Task', async (_, message, budget, said) => {
    const project = withClaude(spent(message), budget && { budget });
    const { code, stdout, stderr } = await leaveAlone(project);
    expect([code, stdout, waits(project)]).toEqual([1, expect.stringContaining('one pending'), []]);
    expect(stderr).toContain(said);
  });

  test('can be stopped while it is waited for', async () => {
    const project = withClaude(spent('Usage limit reached. Try again in 4h'));
    const run = project.start('implement', '--spec', 'demo');
    await until(() => run.output.stderr.includes('waiting until'));
    await project.roundfix('stop', 'last');
    expect((await run.done).stdout).toContain('one pending');
  });
});

describe('a client', () => {
  test.each(['kill -9 $$', 'echo "TypeError: x is undefined" >&2; exit 1', 'exit 0'])(
    'that crashes with `%s` is started again, and what it wrote is kept',
    async (crash) => {
      const project = withClaude(`if [ $CALL = 1 ]; then echo half > draft.txt; ${crash}; fi; ${SUCCEEDS}`);
      expect((await leaveAlone(project)).code).toBe(0);
      expect([project.notes('calls'), project.read('draft.txt')]).toEqual([['one 1 new', 'one 1 resumed'], 'half\n']);
    },
  );

  test('that always crashes gives way to its fallback, or else fails that Task alone', async () => {
    const crashes = `[ $ROUNDFIX_WORK_ITEM = two ] || kill -9 $$; ${SUCCEEDS}`;
    const tasks = { one: {}, two: {} };
    expect((await leaveAlone(withClaude(crashes, WITH_FALLBACK, tasks))).code).toBe(0);
    const alone = withClaude(crashes, undefined, tasks);
    expect((await leaveAlone(alone)).stdout).toMatch(/one failed[\s\S]*two completed/);
    expect(alone.notes('calls').filter((call) => call.startsWith('one'))).toHaveLength(4);
  });

  test('that hangs before it has written anything is tried once more', async () => {
    const project = withClaude(`[ $CALL -gt 1 ] || sleep 60; ${SUCCEEDS}`, { agent: { idle_timeout: '3s' } });
    expect([(await leaveAlone(project)).code, project.notes('calls')]).toEqual([0, ['one 1 new', 'one 1 resumed']]);
  });

  test('whose context is full goes on in a new conversation, which is told all of it', async () => {
    const project = withClaude(
      `case $CALL in 1) touch draft; finish ;; 2) touch more; refuse 400 'Prompt is too long' ;; esac; ${SUCCEEDS}`,
    );
    expect((await leaveAlone(project)).code).toBe(0);
    expect(project.notes('calls')).toEqual(['one 1 new', 'one 2 resumed', 'one 2 new']);
    expect(project.read('../prompt-one-3')).toMatch(/Build one[\s\S]*Verification Feedback[\s\S]*cut short/);
    expect(project.git('ls-files', 'draft', 'more')).toBe('draft\nmore');
  });

  test.each([
    [1, 0],
    [2, 1],
  ])('with %i errors of no known kind ends with exit %i', async (errors, exit) => {
    const project = withClaude(`[ $CALL -gt ${errors} ] || refuse null 'The moon is wrong'; ${SUCCEEDS}`);
    expect([(await leaveAlone(project)).code, project.notes('calls').length]).toEqual([exit, 2]);
  });
});

describe('conflicts', () => {
  test('that were resolved do not count when the tip moves again, however many want the same lines', async () => {
    const ids = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'];
    // All start together, so that each but the first meets a conflict, and most meet several.
    const agent = `${waitFor('[ $(wc -l < "$SCRATCH/turns") -ge 8 ]')}
      if grep -q '^<<<<<<<' list; then grep -v '^[<=>]' list > merged; mv merged list; else echo $ROUNDFIX_WORK_ITEM >> list; fi
      ${WRITES_ITS_FILE}`;
    const tasks = Object.fromEntries(ids.map((id) => [id, {}]));
    const project = projectWith(tasks, { agent, files: { list: 'start\n' }, config: { worktree: { concurrency: 8 } } });
    expect((await implement(project)).code).toBe(0);
    expect(project.read('list').trim().split('\n').sort()).toEqual([...ids, 'start']);
    expect(landedSubjects(project)).toHaveLength(8);
    expect(project.notes('turns').filter((turn) => turn.endsWith('2'))).toEqual([]);
  });
});
