import { expect, test } from 'vitest';
import { projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { FAST_CLOCK, scriptedClaude } from '../support/unattended.ts';

test('a 429 that no wait can mend starts a new conversation', async () => {
  const project = scriptedClaude(
    projectWith({ one: {} }),
    `test $CALL = 1 && refuse 429 'Request too large on tokens per min (TPM): Limit 30000, Requested 36278'
    ${WRITES_ITS_FILE}; finish`,
  );
  const { code, stderr } = await project.roundfix('implement', '--spec', 'demo', FAST_CLOCK);
  expect([code, ...project.notes('calls')]).toEqual([0, 'one 1 new', 'one 1 new']);
  expect(stderr).not.toContain('waiting until');
});
