import { expect, test } from 'vitest';
import { PACKAGE, Scratch } from '../support/scratch.ts';

test('the demo answers a job, lands the example Spec with one feedback turn, and says that no model runs', () => {
  const output = new Scratch().sh(`TMPDIR="$SCRATCH" node "${PACKAGE}/specs/_demo/run.mjs" 2>&1`);
  expect(output).toContain('replays recorded edits');
  expect(output).toMatch(/QUESTION \w+ Count the words[\s\S]*READY \w+ Count the words of a post\n {2}VERIFIED/);
  expect(output.match(/replay feedback turn/g)).toHaveLength(1);
  expect(output).toContain('Clean: all 3 Task(s) completed.');
  expect(output.match(/Roundfix-Verdict: VERIFIED/g)).toHaveLength(3);
  expect(output).toContain('it undoes 1 of the 3 source hunks');
  expect(output).toMatch(/Applied .* \(VERIFIED\)\n {2}src\/slug\.js/);
});
