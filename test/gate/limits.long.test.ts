import { readdirSync, statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';
import { isRunning } from '../support/scratch.ts';

it('ends a check that hangs, and does not sample it again', async () => {
  const verify = 'test -f task_01.txt && echo $$ >> "$SCRATCH/hung" && exec sleep 600';
  const project = projectWith({ task_01: { verify } }, { config: { verification: { timeout: '3s' } } });
  const { code, stdout } = await implement(project);
  expect([code, stdout]).toEqual([1, expect.stringContaining('timed out')]);
  // The feedback turn left the same tree.
  expect(project.notes('hung').map(isRunning)).toEqual([false]);
});

it('keeps the head and the tail of a log that is too long', async () => {
  const verify = 'test -f task_01.txt && echo first && yes | head -c 300000000 && echo last';
  const project = projectWith({ task_01: { verify } });
  expect((await implement(project)).code).toBe(0);
  const log = `.roundfix/runs/${readdirSync(project.path('.roundfix/runs'))[0]}/verification/batch-001-attempt-1.log`;
  expect(statSync(project.path(log)).size).toBeLessThanOrEqual(256 * 2 ** 20);
  expect(project.sh(`head -n 1 ${log}; tail -n 1 ${log}; rm ${log}`)).toBe('first\nlast');
});
