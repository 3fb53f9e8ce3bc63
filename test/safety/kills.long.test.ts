// Kills the whole process tree of each command that writes into the checkout, and types the command again.
// CRASHES=all does so before every one of its writes there, and at random moments besides: over 500 kills in all.
// CRASH_SEED varies the sample.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { killTree } from './kill-tree.mjs';
import { failingAt, filesOf, keepCopy, stateOf } from './killing.ts';
import { SCENES } from './scenes.ts';

const ALL = process.env.CRASHES === 'all';
const seed = Number(process.env.CRASH_SEED ?? 13);
const shares = (count) => fc.sample(fc.noBias(fc.integer({ min: 0, max: 999 })), { seed, numRuns: count });

describe.each(Object.entries(SCENES))('%s', { timeout: ALL ? 0 : undefined }, (name, scene) => {
  const { args, code: rightCode = 0, repeated, kills = 72 } = scene;
  const wanted = ALL ? kills : 4;
  let [project, reset, before, calm] = [];

  beforeAll(async () => {
    project = await scene.prepare();
    reset = keepCopy(project);
    before = filesOf(project);
    const began = Date.now();
    const { code, stdout, stderr } = await project.roundfix(...args, failingAt(0));
    expect(code, stdout + stderr).toBe(rightCode);
    calm = { ms: Date.now() - began, writes: project.notes('writes'), state: stateOf(project) };
    expect(calm.state.files).not.toEqual(before);
  });

  /** Even before any recovery, each file is whole: as it was, or as it is to be. */
  function expectNothingLost(moment) {
    const [now, after] = [filesOf(project), calm.state.files];
    const archived = (path) => path.replace('specs/demo', 'specs/_archived/demo');
    for (const [path, text] of Object.entries(before)) {
      const place = name === 'archive' && !(path in now) ? archived(path) : path;
      const unmarked = text.replace('status: failed', 'status: pending');
      expect([text, unmarked, after[name === 'archive' ? archived(path) : path]], `${path}, ${moment}`).toContain(
        now[place],
      );
    }
  }

  async function expectRecovery(first, moment) {
    expectNothingLost(moment);
    if (first.code === 0 || (first.code === 'SIGKILL' && first.stdout !== '')) {
      expect(stateOf(project), `it reported its work done, ${moment}`).toEqual(calm.state);
    }
    const { code, stdout, stderr } = await project.roundfix(...args);
    if (!repeated?.test(stderr)) expect(code, `${moment}\n${stdout}${stderr}`).toBe(rightCode);
    expect(stateOf(project), `${moment}\n${stdout}${stderr}`).toEqual(calm.state);
    expect(project.sh('find .git -name "*.lock" -o -name intent.json; git fsck --no-dangling 2>&1'), moment).toBe('');
  }

  async function failAt(write, how) {
    reset();
    const first = await project.roundfix(...args, failingAt(write, how));
    await expectRecovery(first, `${how} at write ${write}: ${calm.writes[write - 1]}`);
    return first.code === 'SIGKILL';
  }

  const someWrites = (count) => shares(count).map((share) => 1 + Math.floor((share * calm.writes.length) / 1000));

  test('a kill at a write or at a random moment loses nothing, and the same command finishes', async () => {
    let [atWrites, atRandom] = [0, 0];
    for (const write of ALL ? calm.writes.map((_, index) => index + 1) : someWrites(2)) {
      if (await failAt(write, 'kill')) atWrites++;
    }
    // A command that ends before its moment is checked too, but is no kill.
    for (const share of shares(wanted * 20)) {
      if (atWrites + atRandom >= wanted && atRandom >= wanted / 8) break;
      reset();
      const { child, done } = project.start(...args);
      await Promise.race([sleep((calm.ms * share) / 1000), done]);
      if (child.exitCode === null) killTree(child.pid);
      const first = await done;
      if (first.code === 'SIGKILL') atRandom++;
      await expectRecovery(first, `killed ${share / 10}% of the way`);
    }
    expect(atWrites + atRandom).toBeGreaterThanOrEqual(wanted);
    if (ALL) console.log(`${name}: ${atWrites} kills at writes, ${atRandom} at random moments`);
  });

  test('so does a disk that fills up at a write', async () => {
    for (const write of someWrites(ALL ? 8 : 1)) await failAt(write, 'full');
  });
});
