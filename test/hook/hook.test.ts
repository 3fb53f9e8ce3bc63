import { describe, expect, test } from 'vitest';
import { watchMove } from '../../src/workflows/repair/hook/hook.ts';
import { lastRedCheck, readRepairRequest } from '../../src/workflows/repair/hook/notes.ts';
import { BROKEN, broken, repair } from '../support/repairing.ts';
import { repository, until } from '../support/scratch.ts';

const ERROR = "TypeError: Cannot read properties of undefined (reading 'id')";
const NO_CONFIG = { '.roundfixrc.yml': null };
let calls = 0;

const call = (project, tool_name, tool_input, more) => ({
  session_id: 's',
  cwd: project.dir,
  hook_event_name: 'PostToolUse',
  tool_use_id: `t${++calls}`,
  tool_name,
  tool_input,
  ...more,
});
const edit = (project, text) =>
  call(project, 'Edit', { file_path: project.path('add.js'), old_string: 'a', new_string: String(text) });
const passes = (project, command, stdout = '') =>
  call(project, 'Bash', { command }, { tool_response: { stdout, stderr: '' } });
const fails = (project, command = 'sh test/check.sh', output = ERROR) =>
  call(
    project,
    'Bash',
    { command },
    { hook_event_name: 'PostToolUseFailure', error: `Exit code 1\n${output}\n at f (a.js:${calls}:1)` },
  );
const tries = (project, ...texts) => texts.flatMap((text) => [edit(project, text), fails(project)]);
const hook = (project, input, env) => project.roundfix('hook', { input: JSON.stringify(input), env });

/** What the hook answers to each command, `-` for nothing. In process, since a session is many calls. */
async function answers(project, inputs, { isHeard = true } = {}) {
  const kinds = [];
  for (const input of inputs) {
    const answer = await watchMove(JSON.stringify(input), { cwd: project.dir, env: project.env });
    if (isHeard) answer?.delivered?.();
    if (input.tool_name === 'Bash') kinds.push(answer?.kind ?? '-');
  }
  return kinds.join(' ');
}

/** Takes a session to its seventh failing move, which goes through the CLI. */
async function getStuck(project) {
  await answers(project, [...tries(project, 1, 2, 3, 4, 5, 6), edit(project, 7)]);
  return hook(project, fails(project));
}

describe('hints', () => {
  test('come at the third and fourth different move, and action at the seventh, once', async () => {
    const project = repository();
    expect(await answers(project, tries(project, 1, 2, 3, 4, 5, 6, 7, 8, 9))).toBe('- - hint hint - - notice - -');
    const another = tries(project, 1, 2, 3).map((input) => ({ ...input, session_id: '../other' }));
    expect(await answers(project, another)).toBe('- - hint');
    expect(project.git('status', '--short')).toBe('');
  });

  test('are short, and name the error and the file, in every mode', async () => {
    const project = repository({ '.roundfixrc.yml': 'repair: { mode: off }' });
    await answers(project, [...tries(project, 1, 2), edit(project, 3)]);
    const { code, stdout } = await hook(project, fails(project));
    const { hookEventName, additionalContext } = JSON.parse(stdout).hookSpecificOutput;
    expect([code, hookEventName]).toEqual([0, 'PostToolUseFailure']);
    expect(additionalContext).toContain(`"${ERROR}". Edits to add.js`);
    expect(additionalContext.length).toBeLessThanOrEqual(400);
  });

  test.each([
    ['the same move again', (p) => [...tries(p, 1, 1, 1), fails(p), passes(p, 'ls'), fails(p)], '- - - - - -'],
    ['a call that is reported twice', (p) => tries(p, 1, 2, 3).flatMap((input) => [input, input]), '- - - - hint -'],
    ['different commands', (p) => ['node a', 'node b', 'node c'].map((command) => fails(p, command)), '- - hint'],
    ['different errors', (p) => ['a', 'b', 'c'].map((name) => fails(p, name, `Error: no ${name}`)), '- - -'],
    ['a green run between', (p) => [...tries(p, 1, 2), passes(p, 'sh test/check.sh'), ...tries(p, 3)], '- - - -'],
    [
      'edits made in the shell',
      (p) => [1, 2, 3].flatMap((n) => [passes(p, `sed -i s/a/${n}/ a`), fails(p)]),
      '- - - - - hint',
    ],
    [
      'a pipe that hides the exit code',
      (p) => [1, 2, 3].flatMap((n) => [edit(p, n), passes(p, 'npm test | tail', ERROR)]),
      '- - hint',
    ],
    [
      'passing tests that speak of errors',
      (p) => [1, 2, 3].flatMap((n) => [edit(p, n), passes(p, 'npm test', ERROR)]),
      '- - -',
    ],
    ['reading a log', (p) => [1, 2, 3].map((n) => passes(p, `cat log | tail -${n}`, ERROR)), '- - -'],
    ['interrupts', (p) => tries(p, 1, 2, 3).map((input) => ({ ...input, is_interrupt: true })), '- - -'],
  ])('with %s', async (_name, session, expected) => {
    const project = repository();
    expect(await answers(project, session(project))).toBe(expected);
  });

  test('that never reach the agent never lead to a repair', async () => {
    const project = repository();
    expect(await answers(project, tries(project, 1, 2, 3, 4, 5, 6, 7, 8), { isHeard: false })).not.toContain('notice');
  });
});

describe('when hints have not helped', () => {
  test('ask waits for --approve, which repairs the check that was seen red, once', async () => {
    const project = broken(undefined, NO_CONFIG);
    expect((await repair(project, '--approve')).code).toBe(3);
    const { stdout } = await getStuck(project);
    expect(JSON.parse(stdout)).toEqual({ systemMessage: expect.stringContaining('roundfix repair --approve') });
    expect(project.notes('turns')).toEqual([]);
    expect(await repair(project, '--approve')).toMatchObject({ code: 0, outcome: 'held' });
    expect((await repair(project, '--approve')).code).toBe(3);
  });

  test('auto-propose holds a patch, and applies nothing', async () => {
    const project = broken(undefined, { '.roundfixrc.yml': 'repair: { mode: auto-propose }' });
    expect((await getStuck(project)).code).toBe(0);
    await until(() => project.read('.roundfix/repair-arm.log').includes('--apply'));
    expect(project.notes('turns')).toHaveLength(1);
    expect(project.read('add.js')).toBe(BROKEN['add.js']);
  });

  test.each([
    ['repair: { mode: off }', /^$/],
    ['repair: { mode: always }', /repair.mode is "always".* so it is off/],
    ['repair: [', /repair.mode is off, since the config cannot be read/],
  ])('`%s` does nothing', async (config, said) => {
    const project = broken(undefined, { '.roundfixrc.yml': config });
    expect(await getStuck(project)).toMatchObject({ code: 0, stderr: expect.stringMatching(said) });
    expect([readRepairRequest(project.dir), project.exists('.roundfix/repair-arm.log')]).toEqual([undefined, false]);
  });
});

test('the last check seen red is remembered until it passes, for its own worktree alone', async () => {
  const project = repository({ 'pkg/a': '' });
  project.git('worktree', 'add', '-q', '../linked');
  await answers(project, [
    fails(project, `cd ${project.dir}/pkg && npm test 2>&1 | tail -20`),
    fails(project, 'git push'),
  ]);
  expect(['.', 'pkg', '../linked'].map((dir) => lastRedCheck(project.path(dir)))).toEqual([
    'cd pkg && npm test',
    'npm test',
    undefined,
  ]);
  await answers(project, [passes(project, 'cd pkg && npm test')]);
  expect(lastRedCheck(project.dir)).toBeUndefined();
});

test('the hook exits 0 whatever it is given, and does nothing inside a Run', async () => {
  const project = repository();
  const quiet = { code: 0, stdout: '', stderr: '' };
  for (const input of ['', '{"a', 'null', '{"session_id":"s","tool_input":7}'])
    expect(await project.roundfix('hook', { input })).toEqual(quiet);
  expect(await hook(project, fails(project), { ROUNDFIX_RUN_ID: 'run' })).toEqual(quiet);
  expect(project.exists('.roundfix')).toBe(false);
  expect((await project.roundfix('hook', '--unknown')).code).toBe(0);
  project.write({ '.roundfix': 'a file' });
  expect(await hook(project, fails(project))).toMatchObject({ code: 0, stdout: '' });
});
