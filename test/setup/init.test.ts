import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { repository, Scratch } from '../support/scratch.ts';

function configOf(project) {
  const notes = [];
  const config = loadConfig(project.dir, { env: project.env, note: (text) => notes.push(text) });
  expect(notes).toEqual([]);
  return config;
}

test('detects the check and the agents before the first commit, from a subfolder, and asks nothing', async () => {
  const project = new Scratch().write({
    'package.json': '{"scripts": {"test": "vitest run"}}',
    'pnpm-workspace.yaml': '',
    'packages/a/index.js': '',
    '../bin/codex': '#!/bin/sh\n',
  });
  project.git('init', '-q');
  expect(await project.roundfix('init', { cwd: 'packages/a' })).toEqual({
    code: 0,
    stderr: '',
    stdout: `Roundfix config created
Scope: project
Path: ${project.path('.roundfixrc.yml')}
Check: pnpm test
Package manager: pnpm
Agents: codex
Next: run \`roundfix doctor\`, then \`roundfix do "<a small job>"\`
`,
  });
  expect(configOf(project)).toMatchObject({ defaults: { verification: 'pnpm test', agent: 'codex' } });
  expect(project.read('.roundfixrc.yml')).toMatch(/^repair:\n {2}# .*\n {2}mode: ask$/m);
  expect(project.git('status', '--porcelain')).not.toContain('.roundfix/');

  const schema = JSON.parse(project.read(/\$schema=(.*)/.exec(project.read('.roundfixrc.yml'))[1]));
  expect(schema.properties.repair.properties.mode.enum).toEqual(['ask', 'auto-propose', 'off']);
  project.write({ '.roundfixrc.yml': project.read('.roundfixrc.yml').replace(/^# (?=\w+:$| )/gm, '') });
  expect(configOf(project).worktree.copy).toEqual(['.env']);
});

test("replaces a config only with --force, a broken one too, and keeps to the user's own choices", async () => {
  const project = repository({ '.roundfixrc.yml': 'broken: [' }).write({
    '../home/.roundfix/config.yml': 'defaults: {agent: claude}\nrepair: {mode: off}',
    '../bin/codex': '#!/bin/sh\n',
  });
  expect(await project.roundfix('init', '--yes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect(project.read('.roundfixrc.yml')).toBe('broken: [');
  expect((await project.roundfix('init', '--force')).stdout).toMatch(/^Roundfix config updated\n/);
  expect(configOf(project)).toMatchObject({ defaults: { agent: 'claude' }, repair: { mode: 'off' } });
});

test('only the user scope works outside a repository', async () => {
  const folder = new Scratch();
  expect((await folder.roundfix('init')).code).toBe(2);
  expect((await folder.roundfix('init', '--scope', 'user')).code).toBe(0);
  expect(configOf(folder).sources).toEqual({ 'repair.mode': 'user' });
});

test('--hooks merges once into the settings, keeping their content and style', async () => {
  const mine = { matcher: 'Write', hooks: [{ type: 'command', command: 'fmt' }] };
  const settings = JSON.stringify({ model: 'm', hooks: { PostToolUse: [mine] } }, undefined, '\t').replaceAll(
    '\n',
    '\r\n',
  );
  const project = repository({ '.claude/settings.json': settings, '.roundfixrc.yml': '# mine\n' });
  await project.roundfix('init', '--hooks');
  const merged = project.read('.claude/settings.json');
  const ours = { hooks: [{ type: 'command', command: 'roundfix hook' }] };
  expect(JSON.parse(merged)).toMatchObject({
    model: 'm',
    hooks: { PostToolUse: [mine, ours], PostToolUseFailure: [ours] },
  });
  expect(merged).toMatch(/^\{\r\n\t"model"/);
  expect((await project.roundfix('init', '--hooks', '--force')).stdout).toContain('unchanged .claude/settings.json');
  expect([project.read('.claude/settings.json'), project.read('.roundfixrc.yml')]).toEqual([merged, '# mine\n']);
});

test.each(['{"hooks": ', '{"hooks": {"PostToolUse": {}}}'])(
  'settings of %s stop init before any write',
  async (text) => {
    const project = repository({ '.claude/settings.json': text });
    expect(await project.roundfix('init', '--hooks')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('.claude/settings.json'),
    });
    expect(project.git('status', '--porcelain', '--ignored')).toBe('');
  },
);

test('--ci adds the workflows, and replaces an edited one only with --force', async () => {
  const project = repository();
  const workflow = '.github/workflows/roundfix-address.yml';
  expect((await project.roundfix('init', '--ci')).stdout).toContain(`created ${workflow}`);
  const shipped = project.read(workflow);
  project.write({ [workflow]: 'mine', '.roundfixrc.yml': '# mine\n' });
  expect([(await project.roundfix('init', '--ci')).code, project.read(workflow)]).toEqual([2, 'mine']);
  await project.roundfix('init', '--ci', '--force');
  expect([project.read(workflow), project.read('.roundfixrc.yml')]).toEqual([shipped, '# mine\n']);
});
