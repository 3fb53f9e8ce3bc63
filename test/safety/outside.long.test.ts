// What is outside a workspace: shared build folders, the checkout, the disk, the terminal and a CI runner.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HOLD, IMPLEMENT, recordsOf, untilHeld, untilNoProcesses } from '../runs/support.ts';
import { withRoundfixOnPath } from '../setup/terminal.ts';
import { implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { broken, FIX, repair } from '../support/repairing.ts';
import { hasProgram, until } from '../support/scratch.ts';

const shell = (project, script, before = []) => {
  const [program, ...args] = [...before, 'sh', '-c', script];
  return spawnSync(program, args, { cwd: withRoundfixOnPath(project).dir, env: project.env, encoding: 'utf8' });
};
const RUN = `roundfix ${IMPLEMENT.join(' ')}`;

describe('a shared build folder receives nothing', () => {
  test.each(['CARGO_TARGET_DIR', 'UV_PROJECT_ENVIRONMENT', 'MIX_BUILD_ROOT'])('named by %s', async (name) => {
    const builds = `mkdir -p "$${name}" && touch "$${name}/product"`;
    const project = projectWith(
      { a: { verify: `${builds} && test -f a.txt` } },
      { agent: `${builds}; ${WRITES_ITS_FILE}`, files: { '.gitignore': 'target\n.venv\n' } },
    );
    expect((await implement(project, { env: { [name]: project.path('../shared') } })).code).toBe(0);
    expect(project.exists('../shared')).toBe(false);
  });

  test.skipIf(!hasProgram('cargo'))("named by the user's Cargo config, in repair", async () => {
    const crate = (sign) => `pub fn add(a: i32, b: i32) -> i32 { a ${sign} b }\n`;
    const project = broken(`echo '${crate('+')}' > src/lib.rs`, {
      'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      '.gitignore': 'Cargo.lock\n',
      'src/lib.rs': crate('-'),
      'tests/add.rs': '#[test]\nfn adds() { assert_eq!(sums::add(2, 3), 5); }\n',
    });
    project.write({ '../home/.cargo/config.toml': `[build]\ntarget-dir = "${project.path('../shared')}"\n` });
    expect(await repair(project, '--cmd', 'cargo test --offline')).toMatchObject({ code: 0, label: 'VERIFIED' });
    expect(project.exists('../shared')).toBe(false);
  });
});

test('files of the checkout that changed during a turn are named in the report', async () => {
  const files = { 'tracked.txt': '', 'removed.txt': '', 'edited-before.txt': '', '.gitignore': '.env\n' };
  const agent = `${WRITES_ITS_FILE}; cd "$SCRATCH/project"; rm removed.txt; echo x | tee tracked.txt new.txt > .env`;
  const project = projectWith({ a: {} }, { agent, files }).write({ 'edited-before.txt': 'mine\n' });
  const { notices } = JSON.parse((await implement(project, '--json')).stdout);
  expect(notices).toEqual([expect.stringMatching(/^\.env, new.txt, removed.txt(,| and) tracked.txt changed in your/)]);
});

describe('gc', () => {
  const canUnshare = (flags) => spawnSync('unshare', [flags, 'true']).status === 0;

  test.skipIf(!canUnshare('-rm'))('frees a disk that is full', () => {
    const project = projectWith({ a: {} });
    project.write({ '.roundfixrc.yml': `worktree:\n  location: ${project.path('../disk/work')}\n` }).commit('a disk');
    const script = `mkdir ../disk; mount -t tmpfs -o size=4m tmpfs ../disk; ${RUN} >&2; cat /dev/zero > ../disk/filler
      roundfix gc >&2 && find ../disk -name a.txt && echo room > ../disk/new && echo freed`;
    const { stdout, stderr } = shell(project, script, ['unshare', '-rm']);
    expect(stdout, stderr).toBe('freed\n');
  });

  // Root reads any folder, so it is made somebody else in a namespace of its own.
  test.skipIf(process.getuid() === 0 && !canUnshare('-U'))('gets past folders that a test left unreadable', () => {
    const project = projectWith({ a: { verify: 'mkdir -p tmp/deep && chmod 0 tmp/deep tmp; test -f a.txt' } });
    const script = `${RUN} >&2 && roundfix storage report >&2 && roundfix gc >&2 && find "$HOME" -name tmp && echo done`;
    const { stdout, stderr } = shell(project, script, process.getuid() === 0 ? ['unshare', '--map-user=1000'] : []);
    expect(stdout, stderr).toBe('done\n');
  });

  test('reclaims a rejected patch past its retention, and never a held one', async () => {
    const project = broken('echo wrong > add.js');
    await repair(project);
    await repair(project.agent(FIX));
    const patches = () => readdirSync(project.path('.roundfix')).filter((name) => name.endsWith('.patch'));
    await project.roundfix('gc');
    expect(patches()).toHaveLength(2);

    project.write({ '.roundfixrc.yml': `${project.read('.roundfixrc.yml')}store:\n  journal_retention: 1ms\n` });
    expect((await project.roundfix('gc')).stdout).toContain('Rejected patches removed: 1');
    expect(patches()).toEqual([expect.not.stringContaining('rejected')]);
  });
});

test.skipIf(!hasProgram('tmux'))('closing the terminal ends the Run with 130, and keeps its edits', async () => {
  const project = withRoundfixOnPath(projectWith({ a: {} }, { agent: `${WRITES_ITS_FILE}; ${HOLD}` }));
  project.write({
    '../in-terminal': `#!/bin/sh\ntrap 'kill -HUP $run' HUP\n${RUN} < /dev/tty & run=$!\nwait $run; wait $run; echo $? > ../code\n`,
  });
  project.sh('tmux -S ../tmux new-session -d ../in-terminal');
  await untilHeld(project);
  project.sh('tmux -S ../tmux kill-server');
  expect(await until(() => project.notes('code')[0])).toBe('130');
  await untilNoProcesses(project);
  expect(recordsOf(project).map(({ type }) => type)).toEqual(expect.arrayContaining(['pinned', 'run-ended']));
});

test.each([28, 36, 44])(
  'with only %i file handles, a Run ends well or says why, and can be continued',
  async (limit) => {
    const project = projectWith({ a: {}, b: {} });
    const { status, stdout, stderr } = shell(project, `ulimit -n ${limit}; ${RUN}`);
    if (status !== 0) expect(stdout + stderr).toContain('ulimit -n');
    expect(stderr).not.toMatch(/^\s+at /m);
    expect((await implement(project)).code).toBe(0);
  },
);

test("an agent's CI commands stay text", async () => {
  const words = ['::error::planted', '  ::stop-commands::x', 'see ##[error]planted', '##vso[task.complete]'];
  const project = projectWith({ a: {} }, { agent: `printf '%s\\n' 'BLOCKED: no' '${words.join("' '")}'` });
  const inCi = { env: { CI: 'true', GITHUB_ACTIONS: 'true' } };
  const commands = [IMPLEMENT, [...IMPLEMENT, '--json'], ['status'], ['runs', 'show', 'last']];
  for (const args of commands) {
    const { stdout, stderr } = await project.roundfix(...args, inCi);
    expect(stdout + stderr, args.join(' ')).toContain('planted');
    expect(stdout + stderr, args.join(' ')).not.toMatch(/^\s*::[\w-]+::|##(vso)?\[/m);
  }
});
