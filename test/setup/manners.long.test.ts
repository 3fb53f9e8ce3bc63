import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { describeCommands } from '../../src/cli/catalog.ts';
import { commands } from '../../src/cli/commands.ts';
import { BINARY, repository } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

// The hook's input is its stdin, and an upgrade would replace the build under test.
const NAMES = describeCommands(commands).flatMap(({ name }) => (['hook', 'upgrade'].includes(name) ? [] : name));

test.each(NAMES)('`%s` ends by itself while a pipe stays open on stdin', async (name) => {
  const { dir, env } = repository();
  const child = spawn(process.execPath, [BINARY, ...name.split(' ')], {
    cwd: dir,
    env,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  expect([0, 1, 2, 3]).toContain((await once(child, 'exit'))[0]);
});

test.each([
  ['init', '.roundfixrc.yml'],
  ['init --ci', '.github/workflows/roundfix-address.yml'],
  ['skills install', '.agents/skills/roundfix/SKILL.md'],
  ['baseline profile init ours', '.roundfix/templates/baseline/ours/AGENTS.md'],
  ['spec new taken', 'specs/taken/_tasks.md'],
  ['spec import TODO.md --slug taken --verify true', 'specs/taken/task_01.md'],
  ['archive demo', 'specs/_archived/demo/a.md'],
  ['runs show last --html page.html', 'page.html'],
  ['implement --spec other --task b --export work.bundle', 'work.bundle'],
])('`%s` refuses to replace %s', async (line, path) => {
  const specs = { ...specFiles({ a: {} }), ...specFiles({ b: {} }, { slug: 'other' }) };
  const project = repository({ ...specs, 'TODO.md': '- [ ] Do it\n' }).agent('touch "$ROUNDFIX_WORK_ITEM.txt"');
  await project.roundfix('implement', '--spec', 'demo');
  const { code, stderr } = await project.write({ [path]: '# mine\n' }).roundfix(...line.split(' '));
  expect([code, project.read(path)]).toEqual([2, '# mine\n']);
  expect(stderr).not.toContain('unknown flag');
});

test('a page or a bundle that Roundfix wrote is replaced by the next', async () => {
  const project = repository(specFiles({ a: {} })).agent('touch a.txt');
  for (const line of ['implement --spec demo --task a --export ../a.bundle', 'runs show last --html ../page.html']) {
    const type = () => project.roundfix(...line.split(' '));
    expect([(await type()).code, (await type()).code]).toEqual([0, 0]);
  }
});
