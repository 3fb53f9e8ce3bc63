import { expect, test } from 'vitest';
import { describeCommands } from '../../src/cli/catalog.ts';
import { commands } from '../../src/cli/commands.ts';
import { BINARY, Scratch } from '../support/scratch.ts';

const run = (line) => new Scratch().roundfix(...line.split(' ').filter(Boolean));

test('with no arguments, the commands of daily use fit one screen', async () => {
  const [{ code, stdout }, asked] = await Promise.all(['', '--help'].map(run));
  expect([code, asked.stdout]).toEqual([0, stdout]);
  expect(stdout.split('\n').length).toBeLessThan(30);
  expect(stdout).toMatch(/\n {2}implement --spec <slug> .*roundfix help --all/s);
  expect(stdout).not.toContain('reconcile');
});

test.each(['help --all', '--help --all'])('%s lists every command under its job', async (line) => {
  const { code, stdout, stderr } = await run(line);
  expect([code, stderr]).toEqual([0, '']);
  for (const { name } of describeCommands(commands)) expect(stdout).toContain(`\n  ${name}  `);
  expect(stdout).toMatch(/^Usage:$.*^Specs:$.*^Repair:$/ms);
});

test('help for a command is the same however it is asked for', async () => {
  const [first, ...others] = await Promise.all(['help skills install', 'skills install --force -h'].map(run));
  expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/Usage:.*--dir <path>.*Examples:/s) });
  expect(others).toEqual([first]);
  expect(await run('skills --help')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/skills list.*skills check/s),
  });
});

test.each([
  ['inti', /^roundfix: unknown command "inti"\nDid you mean "roundfix init"\?\n/],
  ['xyzzy --help', /^roundfix: unknown command "xyzzy"\nRun/],
  ['skills instal', /Did you mean "roundfix skills install"/],
  ['baseline plna', /Did you mean "roundfix baseline plan"/],
  ['skills', /"skills" needs a subcommand.*skills list/s],
  ['init --no-force --forc', /unknown flag --forc; did you mean --force\?/],
  ['init --xy', /unknown flag --xy\n/],
  ['init -force', /did you mean --force/],
  ['init --scope', /--scope needs a value/],
  ['init --force=1', /--force takes no value/],
  ['init here', /unexpected argument "here"/],
  ['completion', /missing <shell>/],
  ['baseline apply --plan p', /missing --confirm-plan/],
])('`%s` is exit 2, with the reason', async (line, reason) => {
  expect(await run(line)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(reason) });
});

test('a switch may be written =true or =false', async () => {
  expect((await run('init --scope=user --json=true')).stdout).toMatch(/^\{"schema"/);
  expect((await run('init --scope=user --json=false')).stdout).toMatch(/^Roundfix config created/);
});

test('a command with exit codes of its own uses them for a bad flag', async () => {
  expect((await run('repair --bad')).code).toBe(3);
});

test('a deleted current folder is said plainly', () => {
  const line = `mkdir gone; cd gone; rmdir ../gone; node "${BINARY}" init 2>&1 || echo "exit $?"`;
  expect(new Scratch().sh(line)).toMatch(/^roundfix: the current folder has been deleted\n.*\nexit 2$/);
});

test('completion offers the values that the config allows', async () => {
  expect((await run('__complete -- fetch --source co')).stdout).toBe('coderabbit\ncopilot\ncodex\n');
});
