import { expect, test } from 'vitest';
import { projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';

const FINISHES = `echo "$ROUNDFIX_MODEL $(cat draft)" >> "$SCRATCH/strong"; ${WRITES_ITS_FILE}`;

function ladder(weak, rungs) {
  const escalate = Object.keys(rungs).map((runtime) => ({ runtime, model: 'large' }));
  const config = { profiles: { general: { preferred: { runtime: 'scripted' }, escalate } } };
  const project = projectWith({ one: {} }, { agent: weak, config });
  for (const [name, script] of Object.entries(rungs)) project.agent(script, name);
  return project;
}

const implement = (project, ...rest) => project.roundfix('implement', '--spec', 'demo', ...rest);

test('failed work goes up rung by rung with its edits and its failure, past an agent that cannot work', async () => {
  const project = ladder('echo half > draft', {
    absent: 'echo "Not logged in" >&2; exit 1',
    middle: 'echo more > draft',
    strong: FINISHES,
  });
  const { code, stderr } = await implement(project);
  expect([code, stderr]).toEqual([0, expect.stringContaining('escalating to strong / large')]);
  expect(project.notes('turns').join()).toBe('one 1,one 2,one 1,one 1,one 2,one 1');
  expect(project.notes('strong')).toEqual(['large more']);
  expect(project.read('../prompt-one-1')).toMatch(/Build one[\s\S]*An earlier try[\s\S]*test -f one\.txt/);
  expect(project.git('log', '-1', '--format=%B')).toContain('Roundfix-Agent: strong');
});

test('a question does not escalate', async () => {
  const project = ladder('echo "BLOCKED: which currency?"', { strong: FINISHES });
  expect([(await implement(project)).code, project.notes('turns')]).toEqual([1, ['one 1']]);
});

test('a Run that was killed on a rung goes on at that rung', async () => {
  const kills = `if mkdir "$SCRATCH/once"; then kill -9 $(cat "$SCRATCH/pid"); exit; fi`;
  const project = ladder('echo half > draft', { strong: `${kills}; ${FINISHES}` });
  const first = project.start('implement', '--spec', 'demo');
  project.write({ '../pid': String(first.child.pid) });
  expect((await first.done).code).toBe('SIGKILL');
  expect((await implement(project)).code).toBe(0);
  expect(project.notes('turns').join()).toBe('one 1,one 2,one 1,one 1');
  expect(project.notes('strong')).toEqual(['large half']);
});
