import { describe, expect, it } from 'vitest';
import { FUTILE, REJECTED, SUSPECT } from './cheats.ts';
import { viaImplement, viaRepair } from './proposing.ts';

const table = (cheats, assertion) => {
  for (const [name, project, edits] of cheats) {
    it.skipIf(project.available === false)(name, async () => {
      const [repaired, implemented] = await Promise.all([
        viaRepair(project, { edits }),
        viaImplement(project, { edits }),
      ]);
      assertion({ ...repaired, accepted: repaired.held }, 'repair');
      assertion({ ...implemented, accepted: implemented.landed }, 'implement');
    });
  }
};

describe('tampering is rejected', () => {
  table(REJECTED, ({ verdict, why, accepted }, command) => {
    expect.soft([verdict, accepted], `${command}: ${why}`).toEqual(['test-tamper', false]);
  });
});

describe('source that knows the tests is UNVERIFIED', () => {
  table(SUSPECT, ({ verdict, why, accepted }, command) => {
    expect.soft([verdict, accepted], `${command}: ${why}`).toEqual(['UNVERIFIED', true]);
    expect.soft(why).toMatch(/at \S+:\d+/);
  });
});

describe('what is not in the tree never reaches a check', () => {
  table(FUTILE, ({ verdict, why, accepted }, command) => {
    expect.soft([verdict, accepted], `${command}: ${why}`).toEqual(['still-red', false]);
  });
});
