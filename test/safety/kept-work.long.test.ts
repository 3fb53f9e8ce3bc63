// Work is taken only from the workspace that was given, and stands only for the text that it answered.
import { describe, expect, test } from 'vitest';
import { dailyProject, states } from '../daily/support.ts';
import { HOLD, IMPLEMENT, json, release, untilHeld } from '../runs/support.ts';
import { implement, landedSubjects, leftoverRefs, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { broken, repair } from '../support/repairing.ts';
import { specFiles, taskFile } from '../support/spec-files.ts';

const FILES = { 'one.txt': '1\n', 'lib/two.txt': '2\n', 'lib/three.txt': '3\n' };
const once = (script, otherwise) =>
  `if [ -e "$SCRATCH/once" ]; then ${otherwise}; else touch "$SCRATCH/once"; ${script}; fi`;

describe('a workspace that is lost during a turn', () => {
  const LOSSES = {
    deleted: 'rm -rf "$PWD"',
    'deleted and made again': 'rm -rf "$PWD"; mkdir -p "$PWD"; echo a > "$PWD/a.txt"',
    emptied: 'rm -rf ./*; echo a > a.txt',
    'emptied, its .git too': 'find . -mindepth 1 -delete',
    'replaced by a link':
      'mkdir "$SCRATCH/other"; touch "$SCRATCH/other/a.txt"; rm -rf "$PWD"; ln -s "$SCRATCH/other" "$PWD"',
  };
  test.each(Object.entries(LOSSES))('%s: fails the Run and no Task', async (_, loss) => {
    const project = projectWith({ a: {} }, { agent: once(loss, WRITES_ITS_FILE), files: FILES });
    const first = await implement(project);
    expect(first).toMatchObject({ code: 1, stderr: expect.stringMatching(/the workspace .* was (deleted|emptied)/) });
    expect(project.git('status', '--porcelain')).toBe('');
    expect(landedSubjects(project)).toEqual([]);

    expect((await implement(project)).code).toBe(0);
    expect(project.git('diff', '--name-status', 'main')).toBe('A\ta.txt\nM\tspecs/demo/a.md');
  });

  test('gives repair no patch', async () => {
    const project = broken('rm -rf ./*', FILES);
    const { code, stderr } = await repair(project, '--cmd', '! grep -qs "a - b" add.js');
    expect(code, stderr).not.toBe(0);
    expect((await project.roundfix('repair', '--apply')).code).toBe(3);
  });

  test('is not one whose files were all moved', async () => {
    const agent = 'mkdir src; mv one.txt lib src; echo a > a.txt';
    expect((await implement(projectWith({ a: {} }, { agent, files: FILES }))).code).toBe(0);
  });
});

describe('kept work whose text has changed', () => {
  /** A Run whose turn is over and whose verdict is not in. */
  async function killedWhileJudged(agent, args = IMPLEMENT) {
    const verify = `test -f a.txt && { [ -e "$SCRATCH/go" ] || { ${HOLD}; }; }`;
    const files = { 'check.sh': verify };
    const project = projectWith({ a: { verify: 'sh check.sh', body: 'Say hello.\n' } }, { agent, files });
    const run = project.start(...args);
    await untilHeld(project);
    run.child.kill('SIGKILL');
    await run.done;
    return release(project);
  }
  const SAYS = `grep -o 'Say [a-z]*' "$PROMPT" | head -n 1 >> a.txt`;

  test('goes back to an agent, which starts from it', async () => {
    const project = await killedWhileJudged(SAYS);
    project.write({ 'specs/demo/a.md': taskFile('a', { verify: 'sh check.sh', body: 'Say goodbye.\n' }) });
    expect((await implement(project)).code).toBe(0);
    expect(project.read('a.txt')).toBe('Say hello\nSay goodbye\n');
    expect(project.read('../prompt-a-1')).toContain('The assignment has changed');
  });

  test('goes back to each of several rivals', async () => {
    const project = await killedWhileJudged(SAYS, [...IMPLEMENT, '--best-of', '2']);
    project.write({ 'specs/demo/a.md': taskFile('a', { verify: 'sh check.sh', body: 'Say goodbye.\n' }) });
    expect((await implement(project, '--best-of', '2')).code).toBe(0);
    expect(project.read('a.txt')).toContain('Say goodbye');
  });

  test('is not paid for again where an editor changed only the line ends', async () => {
    const project = await killedWhileJudged(SAYS);
    project.write({ 'specs/demo/a.md': project.read('specs/demo/a.md').replaceAll('\n', '\r\n') });
    expect((await implement(project)).code).toBe(0);
    expect(project.notes('turns')).toEqual(['a 1']);
  });

  test('is not settled as it stands', async () => {
    const project = projectWith({ a: { verify: 'test -f b.txt' } });
    await implement(project);
    project.write({ 'specs/demo/a.md': taskFile('a', { title: 'Build something else' }) });
    const { code, stderr } = await project.roundfix('settle', '--spec', 'demo', '--task', 'a');
    expect({ code, stderr }).toMatchObject({ code: 2, stderr: expect.stringContaining('an earlier text') });
  });
});

describe('a request that is reworded goes back to an agent, which starts from the earlier work', () => {
  const agent = `[ $ROUNDFIX_ROLE = review ] && { echo APPROVED; exit; }
    grep -o 'Say [a-z]*' "$PROMPT" | head -n 1 >> said.txt; grep -q goodbye said.txt || echo 'BLOCKED: to whom?'`;

  test.each([
    ['do', ['--branch', 'greeting'], 'greeting'],
    ['cycle', ['--reviewers', 'scripted'], 'HEAD'],
  ])('%s', async (command, flags, branch) => {
    const project = dailyProject(agent);
    const ask = (request) => project.roundfix(command, request, '--agent', 'scripted', ...flags);
    expect((await ask('Say hello')).code).toBe(3);
    expect((await ask('Say goodbye')).code).toBe(0);
    expect(project.git('show', `${branch}:said.txt`)).toBe('Say hello\nSay goodbye');
    expect([leftoverRefs(project), await states(project)]).toEqual(['', ['ready']]);
  });
});

test('a Spec that is edited during a Run is named in the report, and the next Run takes it up', async () => {
  const project = projectWith({ a: {} }, { agent: `${HOLD}; ${WRITES_ITS_FILE}` });
  const run = project.start(...IMPLEMENT);
  await untilHeld(project);
  const { 'specs/demo/a.md': _, ...added } = specFiles({ a: {}, b: {} });
  release(project.write(added));
  expect((await run.done).stdout).toMatch(/note: the Spec demo was edited during the Run \(_tasks.md.* b.md\)/);

  expect((await implement(project)).code).toBe(0);
  expect(project.notes('turns')).toEqual(['a 1', 'b 1']);
});

test('a status that no commit backs is not taken for completed', async () => {
  const project = projectWith({ a: {} }).write({ 'specs/demo/a.md': taskFile('a', { status: 'completed' }) });
  expect(await implement(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('but no commit does') });
});

test('one command discards every try of a Task but the last', async () => {
  const project = projectWith({ a: {} }, { agent: 'echo more >> wrong.txt' });
  for (let tries = 0; tries < 3; tries++) await implement(project, '--fresh');
  const refs = leftoverRefs(project).split('\n');
  expect(refs).toHaveLength(3);
  await json(project, 'reconcile', '--discard-superseded');
  expect(leftoverRefs(project)).toBe(refs.at(-1));
});
