import fc from 'fast-check';
import { expect, test } from 'vitest';
import { launch } from '../../src/git/launcher.ts';
import { isRunning, Scratch, until } from '../support/scratch.ts';

const scratch = new Scratch('a folder');
const run = (program, args, more = {}) =>
  launch({ program, args, cwd: scratch.dir, env: scratch.env, timeoutMs: 120_000, supervision: 'plumbing', ...more });

test('any arguments and any input reach the program byte for byte, and none is evaluated', async () => {
  const word = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom(
      '$(touch made)',
      '`touch made`',
      '*',
      '<',
      ':',
      '+X=1',
      ' lead',
      'a\\nb',
      'two\nlines',
      '\\c',
      '%s',
    ),
  );
  const property = fc.asyncProperty(fc.array(word), fc.uint8Array(), async (words, input) => {
    const script = 'for word; do printf "%s|" "$word"; done >&2; cat';
    const { stdout, stderr } = await run('sh', ['-c', script, 'sh', ...words], { input });
    expect(stderr.toString()).toBe(words.map((each) => `${each}|`).join(''));
    expect([...stdout]).toEqual([...input]);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(scratch.exists('made')).toBe(false);
});

test("one call's variables and exit code do not reach the next", async () => {
  const say = (env) => run('sh', ['-c', 'echo "$GIT_DIR"; exit ${GIT_CODE:-0}'], { env: { ...scratch.env, ...env } });
  expect(await say({ GIT_DIR: 'a b', GIT_CODE: '3' })).toMatchObject({ code: 3, stdout: Buffer.from('a b\n') });
  expect(await say({})).toMatchObject({ code: 0, stdout: Buffer.from('\n') });
});

test('a program that is missing is named', async () => {
  await expect(run('no-such-program', [])).rejects.toThrow(/could not start no-such-program.*not found/);
});

test('a timeout or an abort ends the program, and the next call works', async () => {
  expect(await run('sleep', ['600'], { timeoutMs: 50 })).toMatchObject({ timedOut: true });

  const controller = new AbortController();
  const aborted = run('sh', ['-c', 'echo $$ > "$SCRATCH/pid"; exec sleep 600'], { signal: controller.signal });
  const pid = await until(() => scratch.notes('pid')[0]);
  controller.abort(new Error('stop'));
  await expect(aborted).rejects.toThrow('stop');
  expect(isRunning(pid)).toBe(false);
  expect((await run('true', [])).code).toBe(0);
});
