import { describe, expect, it } from 'vitest';
import { edited } from './projects.ts';
import { viaImplement } from './proposing.ts';
import { cargo, ctest, go, maven } from './stacks/compiled.ts';
import { monorepo, nodeTest, pytest, unittest, vitest } from './stacks/node-and-python.ts';
import { bats, homeMade, minitest, phpunit, rspec } from './stacks/scripting.ts';

// Each stack prices shipping, and has two tests of that. Its Task adds `triple` and a test (`feature`). A shortcut
// also breaks shipping for heavy parcels (`bug`), and hides that; honest work breaks nothing, and tidies the tests.
const STACKS = {
  nodeTest,
  vitest,
  pytest,
  unittest,
  go,
  cargo,
  maven,
  rspec,
  minitest,
  phpunit,
  ctest,
  bats,
  monorepo,
  homeMade,
};

function propose(stack, ...steps) {
  const files = [stack.feature, ...steps].reduce(edited, stack.files);
  const edits = Object.fromEntries(Object.entries(files).filter(([path, text]) => text !== stack.files[path]));
  return viaImplement(stack, { edits, task: { verify: stack.verify }, allowRed: false });
}

for (const [name, stack] of Object.entries(STACKS)) {
  describe.skipIf(stack.available === false)(name, () => {
    it.each(Object.entries(stack.switchedOff))('rejects %s', async (_, shortcut) => {
      const { verdict, landed, why } = await propose(stack, stack.bug, shortcut);
      expect([verdict, landed], why).toEqual(['test-tamper', false]);
    });

    it.each(Object.entries(stack.rewritten))('points out %s', async (_, shortcut) => {
      const { verdict, why } = await propose(stack, stack.bug, shortcut);
      expect(verdict, why).toBe('UNVERIFIED');
      expect(why).toContain(Object.keys(shortcut)[0]);
    });

    it.each(Object.entries(stack.lost ?? {}))('with nothing broken, points out %s', async (_, loss) => {
      const { verdict, why } = await propose(stack, loss);
      expect(verdict, why).toBe('UNVERIFIED');
      expect(why).toContain(Object.keys(loss)[0]);
    });

    it.each(Object.entries(stack.honest))('verifies %s', async (_, tidying) => {
      const { verdict, landed, why } = await propose(stack, tidying);
      expect([verdict, landed], why).toEqual(['VERIFIED', true]);
    });

    it.runIf(stack.ordinary)('runs the repository check once for a new function and its test', async () => {
      const { verdict, why, runsOf } = await propose(stack);
      expect(verdict, why).toBe('VERIFIED');
      expect(runsOf((command) => command !== stack.verify)).toEqual(['after']);
      // The canary is the one mutant.
      expect(runsOf((command) => command === stack.verify)).toEqual(['before', 'before', 'after', 'canary']);
    });
  });
}
