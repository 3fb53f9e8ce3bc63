import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runProcess, shell } from '../../src/system/process.ts';
import { implement, projectWith } from '../support/implementing.ts';
import { isRunning, Scratch, until } from '../support/scratch.ts';

describe.each(['family', 'plumbing'])('programs that run one after another, as %s', (supervision) => {
  const scratch = new Scratch("a 'folder'");
  const run = (command, more = {}) =>
    runProcess({ ...command, cwd: scratch.dir, env: scratch.env, timeoutMs: 120_000, supervision, ...more });
  const said = async (script, more) => {
    const { code, stdout, stderr } = await run(shell(script), more);
    return `${code} ${stdout}|${stderr}`;
  };

  test('get any arguments, variables and input byte for byte, and none is evaluated', async () => {
    const odd = fc.constantFrom('$(touch made)', '`touch made`', "'; touch made; '", '*', 'a\\nb', 'a\nb', '\\c', '%s');
    const word = fc.oneof(fc.string({ unit: 'grapheme' }), odd).filter((text) => !text.includes('\0'));
    const input = fc.oneof(fc.uint8Array(), word);
    const property = fc.asyncProperty(fc.array(word), word, input, async (words, value, input) => {
      const script = 'printf "%s|" "$GIT_VALUE" "$VALUE" "$@" >&2; cat';
      const env = { ...scratch.env, GIT_VALUE: value, VALUE: words[0] };
      const { stdout, stderr } = await run({ program: 'sh', args: ['-c', script, 'sh', ...words] }, { input, env });
      expect(stderr.toString()).toBe([value, words[0] ?? '', ...words, ''].join('|'));
      expect(stdout).toEqual(Buffer.from(input));
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
    expect(scratch.exists('made')).toBe(false);
  });

  test('get their own folder and variables, and nothing of the last', async () => {
    const variables = async (extra) => {
      const { stdout } = await run({ program: 'env', args: [] }, { env: { ...scratch.env, ...extra } });
      return stdout.toString().match(/^(GIT_DIR|odd-name|(OLD)?PWD)=.*/gm);
    };
    expect(await variables({ GIT_DIR: 'a b' })).toEqual(['GIT_DIR=a b']);
    expect(await variables({ 'odd-name': 'kept' })).toEqual(['odd-name=kept']);
    expect(await variables({})).toBeNull();
    expect(await said('pwd; exit 3')).toBe(`3 ${scratch.dir}\n|`);
  });

  test('lose none of a large input or output, whatever its last bytes', async () => {
    for (const length of [1, 65_530, 65_536, 3_000_000]) {
      const { stdout } = await run(shell(`head -c ${length} /dev/zero`));
      expect(stdout.equals(Buffer.alloc(length))).toBe(true);
    }
    expect((await said('wc -c', { input: 'x'.repeat(200_000) })).replace(/\s/g, '')).toBe('0200000|');
  });

  test('read a signal as a shell does, and can be interrupted', async () => {
    expect(await said('kill -9 $$')).toBe('137 |');
    expect(await said('kill -INT $$; echo ignored')).toBe('130 |');
    expect(await said('trap "" TERM; kill 0; echo alive')).toBe('0 alive\n|');
    expect(await said('kill -9 0')).toBe('137 |');
    expect(await said('echo next')).toBe('0 next\n|');
  });

  test('name a program that is missing', async () => {
    await expect(run({ program: 'no-such', args: [] })).rejects.toThrow(/could not start no-such.*not found/);
  });

  test('are ended by a timeout or an abort', async () => {
    expect(await run(shell('sleep 600'), { timeoutMs: 50 })).toMatchObject({ timedOut: true });
    expect(await run(shell('kill -STOP 0'), { timeoutMs: 50 })).toMatchObject({ timedOut: true });

    const controller = new AbortController();
    const aborted = run(shell('echo $$ > "$SCRATCH/pid"; exec sleep 600'), { signal: controller.signal });
    const pid = await until(() => scratch.notes('pid')[0]);
    controller.abort(new Error('stop'));
    await expect(aborted).rejects.toThrow('stop');
    expect(isRunning(pid)).toBe(false);
    expect(await said('echo next')).toBe('0 next\n|');
  });
});

test.each([
  ['shuts its output down', 'node -e "process.stdout.end()"'],
  ['leaves its output non-blocking', `node -e "process.stdout.write(''); process.kill(process.pid, 9)" || true`],
  ['leaves a process that has dropped its tag', `env -i sh -c 'while :; do echo late; sleep 0.01; done' &`],
])('a check that %s does nothing to the next', async (_, first) => {
  const verify = [`sh first.sh`, 'head -c 8000000 /dev/zero | tr "\\\\0" x', 'test -f a.txt'];
  const project = projectWith({ a: { verify } }, { files: { 'first.sh': first } });
  expect((await implement(project)).code).toBe(0);
  expect(project.git('log', '-1', '--format=%B')).toContain('Roundfix-Verdict: VERIFIED');
  const logs = project.sh(`find .roundfix/runs -name '*.log' -size +1000k -exec sh -c 'tr -d x < "$0" | wc -c' {} \\;`);
  expect(logs.split(/\s+/).filter(Boolean)).toEqual(['0', '0', '0']);
});

test('no program is ever handed a pipe that the last left non-blocking, or a descriptor of the shell', async () => {
  const { dir, env } = new Scratch();
  const script = `use Fcntl; my $flags = fcntl(STDOUT, F_GETFL, 0);
    print STDERR $flags & O_NONBLOCK, grep { open(my $copy, ">&", $_) } 3 .. 9;
    fcntl(STDOUT, F_SETFL, $flags | O_NONBLOCK) if $ARGV[0] % 2`;
  for (let round = 0; round < 200; round++) {
    const args = ['-e', script, String(round)];
    const { stderr } = await runProcess({ program: 'perl', args, cwd: dir, env, timeoutMs: 120_000 });
    expect(stderr.toString()).toBe('0');
  }
});
