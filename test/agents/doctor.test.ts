import { describe, expect, test } from 'vitest';
import { BUILT_IN_AGENTS } from '../../src/agents/catalog.ts';
import { startGitHub } from '../support/github/server.ts';
import { CLIENTS } from '../support/real-clients.ts';
import { repository, Scratch } from '../support/scratch.ts';
import { SCRIPTED_ACP } from './sessions.ts';

const statuses = ({ stdout }) =>
  Object.fromEntries([...stdout.matchAll(/^(\S+): ([a-z: ]+) \(/gm)].map(([, name, status]) => [name, status]));
const configured = (config) => repository({ '.roundfixrc.yml': JSON.stringify(config) });

describe('doctor', () => {
  test('passes a ready project, skips what is not used, and changes nothing', async () => {
    const project = repository({ 'package.json': '{"scripts":{"test":"touch ran"}}' });
    project.write({ '../bin/codex-acp': SCRIPTED_ACP, '../bin/gemini': '#!/bin/sh\nexit 1' });
    const report = await project.roundfix('doctor');
    expect([report.code, statuses(report)]).toEqual([
      0,
      {
        node: 'ok',
        git: 'ok',
        config: 'ok',
        check: 'ok',
        workspaces: 'ok',
        codex: 'ok',
        gemini: 'skipped',
        github: 'skipped',
        sandbox: 'skipped',
        skills: 'skipped',
        storage: 'ok',
      },
    ]);
    expect(report.stdout).toContain('codex: ok (ACP agent 1.2.3, login: key)');
    expect(project.read('../acp')).not.toContain('session/prompt');
    expect([project.git('status', '--short', '--ignored'), project.exists('../home/.roundfix')]).toEqual(['', false]);
  });

  test('gives every failure its own line and a next action', async () => {
    const project = configured({
      defaults: { verification: 'no-such-runner --all' },
      worktree: { copy: ['.env'] },
      agents: { mine: { command: './gone.sh' } },
      profiles: {
        general: { preferred: { runtime: 'claude' }, fallbacks: [{ runtime: 'codex' }, { runtime: 'typo' }] },
      },
    }).write({ '../bin/claude-agent-acp': SCRIPTED_ACP });
    const { code, stdout } = await project.roundfix('doctor', '--json', { env: { QUIRKS: 'logged-out' } });
    const { schema, checks } = JSON.parse(stdout);
    const failures = checks.filter(({ status }) => status === 'failed');
    expect([code, schema]).toEqual([1, 'roundfix/doctor/v1']);
    expect(failures.map(({ name }) => name)).toEqual(['check', 'workspaces', 'claude', 'codex', 'typo', 'mine']);
    expect(failures.filter(({ next }) => !next)).toEqual([]);
  });

  test.each([
    ['late-login', 0, 'claude: ok (ACP agent 1.2.3, login: key)'],
    ['late-login logged-out', 1, 'claude: failed (claude is not logged in'],
    ['late-login dies', 0, 'claude: ok (ACP agent 1.2.3, login: unknown)'],
    ['secretive', 0, 'claude: ok (ACP agent 1.2.3, login: unknown)'],
  ])('waits for the login only of an agent that promised to tell it: %s', async (QUIRKS, code, line) => {
    const project = repository().write({ '../bin/claude-agent-acp': SCRIPTED_ACP });
    const report = await project.roundfix('doctor', { env: { QUIRKS } });
    expect(report).toMatchObject({ code, stdout: expect.stringContaining(line) });
  });

  test('names the line of a broken config, and works outside a repository', async () => {
    const broken = await repository({ '.roundfixrc.yml': 'worktree:\n  concurrency: many\n' }).roundfix('doctor');
    expect([broken.code, broken.stdout]).toEqual([
      1,
      expect.stringMatching(/config: failed \(.roundfixrc.yml:2: worktree.concurrency/),
    ]);
    const outside = await new Scratch().agent('exit 1').roundfix('doctor');
    expect([outside.code, statuses(outside)]).toMatchObject([0, { check: 'skipped', scripted: 'ok' }]);
  });

  test('asks GitHub only with a token', async () => {
    const project = repository().agent('');
    (await startGitHub(project)).fail(/^GET $/, () => ({ body: { permissions: { push: true } } }));
    const github = async (env) => statuses(await project.roundfix('doctor', { env })).github;
    expect([
      await github({}),
      await github({ GH_TOKEN: 'wrong' }),
      await github({ GH_TOKEN: '', GITHUB_TOKEN: '' }),
    ]).toEqual(['ok', 'failed', 'skipped']);
  });
});

describe('setup', () => {
  const NPM =
    '#!/bin/sh\necho "$@" >> "$SCRATCH/npm"\nmkdir -p node_modules/.bin\ncp "$SCRATCH/adapter" node_modules/.bin/codex-acp';

  test('installs a missing agent at its pinned version, and only when told to', async () => {
    const project = configured({ defaults: { agent: 'codex' } }).write({
      '../bin/npm': NPM,
      '../adapter': SCRIPTED_ACP,
    });
    for (const flags of [[], ['--no-input']]) {
      expect(await project.roundfix('setup', ...flags)).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('setup --yes'),
      });
    }
    expect(project.exists('../home/.roundfix')).toBe(false);

    const mended = await project.roundfix('setup', '--yes');
    expect([mended.code, statuses(mended).codex]).toEqual([0, 'installed']);
    expect(statuses(await project.roundfix('setup', '--yes')).codex).toBe('ok');
    expect(project.notes('npm')).toEqual([expect.stringContaining(CLIENTS['codex-acp'].npm)]);
  });

  test('reports what npm said', async () => {
    const project = repository().write({ '../bin/npm': '#!/bin/sh\necho "npm error offline" >&2; exit 1' });
    expect(await project.roundfix('setup', '--yes')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/agents: failed .*npm error offline/),
    });
  });

  test('restores a skill that is missing', async () => {
    const project = repository().agent('');
    await project.roundfix('skills', 'install');
    project.sh('rm "$(ls .agents/skills/*/SKILL.md | head -1)"');
    const report = await project.roundfix('setup', '--yes');
    expect([report.code, statuses(report).skills]).toEqual([0, 'installed']);
  });

  test('pins the versions that the real clients are tested at', () => {
    const pinned = [...BUILT_IN_AGENTS.values()].flatMap(({ npm }) => npm ?? []);
    expect(Object.values(CLIENTS).map(({ npm }) => npm)).toEqual(expect.arrayContaining(pinned));
  });
});
