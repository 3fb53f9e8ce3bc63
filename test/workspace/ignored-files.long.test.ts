import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';
import { broken, FIX, repair } from '../support/repairing.ts';
import { BINARY } from '../support/scratch.ts';

const LIST = 'find . -name .git -prune -o \\( -type f -o -type l \\) -print | cut -c3- | sort';

/** Lands a Task, and gives those of `untracked` that the agent and the check had. */
async function arrivals(untracked, { files, config, agent = '' }) {
  const project = projectWith(
    { a: {} },
    {
      files,
      config: { defaults: { verification: `${LIST} > "$SCRATCH/check"` }, ...config },
      agent: `${LIST} > "$SCRATCH/agent"; touch a.txt; ${agent}`,
    },
  );
  project.write(typeof untracked === 'function' ? untracked(project) : untracked);
  const tracked = [...project.git('ls-files').split('\n'), 'a.txt'];
  const { code, stdout, stderr } = await implement(project);
  expect(code, stdout + stderr).toBe(0);
  const had = (who) => project.notes(who).filter((path) => !tracked.includes(path) && !path.startsWith('.roundfix'));
  const landed = project.git('show', '--name-only', '--format=').split('\n');
  return { project, agent: had('agent'), check: had('check'), landed: landed.filter((path) => !/^specs/.test(path)) };
}

describe('an ignored file arrives', () => {
  const ENVS = { '.env': '1', 'apps/api/.env': '1', 'apps/my web/.env': '1', 'apps/old/.env': '1' };
  const files = { '.gitignore': '.env\n', 'apps/api/a.js': '', 'apps/my web/a.js': '' };
  const NAMED = ['apps/api/.env', 'apps/my web/.env'];

  test('by a pattern in worktree.copy', async () => {
    const config = { worktree: { copy: ['apps/*/.env', '!apps/old/**', 'none/*'] } };
    expect(await arrivals(ENVS, { files, config })).toMatchObject({ agent: NAMED, check: NAMED, landed: ['a.txt'] });
  });

  test('by .worktreeinclude, as an editor on Windows saves it', async () => {
    const include = { '.worktreeinclude': '\uFEFFapps/**/.env\r\n# not this\r\n!apps/old/.env\r\nnotes.txt\r\n' };
    const result = await arrivals({ ...ENVS, 'notes.txt': 'not ignored' }, { files: { ...files, ...include } });
    expect(result).toMatchObject({ agent: NAMED, check: NAMED, landed: ['a.txt'] });
  });

  test('if it is a lockfile, since without it other versions would be chosen', async () => {
    const locks = { 'Cargo.lock': '', 'gem/Gemfile.lock': '' };
    const manifests = { '.gitignore': '*.lock\n', 'Cargo.toml': '', 'gem/Gemfile': '' };
    const result = await arrivals({ ...locks, 'server.lock': '' }, { files: manifests });
    expect(result).toMatchObject({ agent: Object.keys(locks), check: Object.keys(locks), landed: ['a.txt'] });
  });
});

/** Root may read anything, so it becomes someone else. */
const AS_USER = process.getuid() === 0 ? 'unshare --map-user=1000' : '';

test.skipIf(spawnSync('sh', ['-c', `${AS_USER} true`]).status !== 0)(
  'a folder that the user may not read, as a container leaves its volume, is passed over',
  () => {
    const files = { '.gitignore': 'pgdata\n.env\n', 'tsconfig.json': '{}', 'CMakeLists.txt': '' };
    const config = { defaults: { verification: 'test -f .env -a ! -f red' }, worktree: { copy: ['**/.env'] } };
    const project = projectWith({ a: {} }, { files, config, agent: 'touch a.txt; rm -f red' });
    const roundfix = (args) => project.sh(`${AS_USER} node ${BINARY} ${args} 2>&1 || true`);
    project.write({ '.env': '', 'pgdata/base': '' }).sh('chmod 0 pgdata');
    expect(roundfix('implement --spec demo --agent scripted')).toContain('Clean: all 1');
    project.commit('break', { red: '' });
    expect(roundfix('doctor --check')).toContain('roundfix repair');
    expect(roundfix('repair --agent scripted')).toContain('HELD');
    project.sh('chmod 700 pgdata');
  },
);

describe("an agent's settings", () => {
  const SETTINGS = ['.claude/settings.local.json', '.claude/skills/x/SKILL.md', '.mcp.json', 'AGENTS.md'];
  const NESTED = 'web/CLAUDE.local.md';
  const IGNORED = '.claude/\n.mcp.json\nAGENTS.md\nCLAUDE.local.md\n.env\n';
  const untracked = ({ dir }) => ({
    ...Object.fromEntries([...SETTINGS, NESTED, '.env', '.claude/.credentials.json'].map((path) => [path, '{}'])),
    [SETTINGS[0]]: JSON.stringify({ permissions: { deny: [`Edit(/${dir}/billing/**)`, 'Bash(make deploy)'] } }),
  });

  test('reach the agent without its logins, and never land, even once they are no longer ignored', async () => {
    const agent = `cp ${SETTINGS[0]} "$SCRATCH/rules"; pwd -P > "$SCRATCH/place"; echo x >> AGENTS.md; : > .gitignore; git add -Af`;
    const { project, ...result } = await arrivals(untracked, {
      files: { '.gitignore': IGNORED, 'web/a.js': '' },
      agent,
    });
    expect(result).toEqual({ agent: [...SETTINGS, NESTED], check: [], landed: ['.gitignore', 'a.txt'] });
    expect(JSON.parse(project.read('../rules')).permissions.deny).toEqual([
      `Edit(/${project.dir}/billing/**)`,
      'Bash(make deploy)',
      `Edit(/${project.notes('place')[0]}/billing/**)`,
    ]);
    expect(project.read('AGENTS.md')).toBe('{}');
  });

  test('reach the agent of a repair, and are no part of its patch', async () => {
    const project = broken(`grep -q billing ${SETTINGS[0]} && echo x >> AGENTS.md && ${FIX}`, {
      '.gitignore': IGNORED,
    });
    const { patch, label } = await repair(project.write(untracked(project)), '--agent', 'scripted');
    expect([label, project.read(patch).match(/^diff .*/gm)]).toEqual(['VERIFIED', ['diff --git a/add.js b/add.js']]);
  });
});
