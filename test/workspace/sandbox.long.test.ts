import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';
import { BROKEN, broken, FIX, repair } from '../support/repairing.ts';

const hasBubblewrap = spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-all', 'true']).status === 0;

/** `Scratch.agent` keeps notes outside the workspace, which a sandbox forbids. */
function withAgent(project, command) {
  return project.write({ '../home/.roundfix/config.yml': JSON.stringify({ agents: { scripted: { command } } }) });
}

describe.skipIf(!hasBubblewrap)('bubblewrap', () => {
  const STRAY =
    'for f in "$HOME/stray" "$SCRATCH/project/stray" ../stray; do touch "$f" 2>/dev/null && echo "$f"; done';

  test('lets agents and checks write to the workspace, a private /tmp and sandbox_writable, and nowhere else', async () => {
    const config = { sandbox: 'bubblewrap' };
    const project = projectWith(
      { a: { verify: ['sh probe.sh', 'test -f a.txt'] } },
      { config, files: { 'probe.sh': `test -z "$(${STRAY})"` } },
    );
    const script = `${STRAY} > a.txt; git log --format=%s >> a.txt; mktemp >/dev/null && touch ~/state/note`;
    project.write({
      '../home/state/old': '',
      '../home/.roundfix/config.yml': JSON.stringify({
        sandbox_writable: ['~/state'],
        agents: { scripted: { command: script } },
      }),
    });
    const { code, stderr } = await implement(project);
    expect(code, stderr).toBe(0);
    expect(project.read('a.txt')).toBe('initial\n');
    expect(['stray', '../home/stray', '../home/state/note'].map((path) => project.exists(path))).toEqual([
      false,
      false,
      true,
    ]);
  });

  test('denies checks the network, and not the agent', async () => {
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const connect = `node -e "require('net').connect(${server.address().port}, '127.0.0.1').resume()"`;
    const files = { '.roundfixrc.yml': 'sandbox: bubblewrap\nverification:\n  network: false\n' };
    const project = withAgent(broken(':', files), `${connect} && ${FIX}`);
    const result = await repair(project, '--cmd', `! ${connect} && git log && grep -q 'a + b' add.js`);
    server.close();
    expect(result).toMatchObject({ code: 0, label: 'VERIFIED' });
  });

  test('ends with everything that a hanging agent started', async () => {
    const seconds = `600.${process.pid}`;
    const project = broken(':', { '.roundfixrc.yml': 'sandbox: bubblewrap\n' });
    withAgent(project, `env -i setsid sleep ${seconds} & sleep ${seconds}`);
    expect(await repair(project, '--cmd', 'false', '--timeout', '2')).toMatchObject({ reason: 'agent-failed' });
    expect(project.sh('ps -eo args')).not.toContain(`sleep ${seconds}`);
  });
});

describe('docker, with a stand-in that notes its arguments and runs the command', () => {
  const STAND_IN =
    '#!/bin/sh\necho "$*" >> "$SCRATCH/docker"\nuntil [ "$1" = image:1 ]; do shift; done; shift\nexec sh "$@"';
  const settings = (text) => ({ '.roundfixrc.yml': `${BROKEN['.roundfixrc.yml']}sandbox: docker\n${text}` });

  test('mounts the workspace, passes variables by name, and keeps checks offline', async () => {
    const project = broken(FIX, settings('sandbox_image: image:1\nverification:\n  network: false\n'));
    project.write({ '../bin/docker': STAND_IN });
    expect(await repair(project, { env: { API_KEY: 'dummy-value' } })).toMatchObject({ label: 'VERIFIED' });
    expect(project.read('../prompt-repair-1')).toContain('## The check');
    const [check, agent] = ['check.sh', 'agent-scripted'].map((word) =>
      project.notes('docker').find((line) => line.includes(word)),
    );
    expect(check).toMatch(/--volume (\S+\/tree\/project):\1:rw .*--network none/);
    expect(agent).toContain('--env API_KEY');
    expect(agent).not.toMatch(/dummy-value|--network/);
  });

  test('is an error, and never a fallback, where it cannot start', async () => {
    const project = broken(FIX, settings('sandbox_image: image:1\n'));
    project.write({ '../bin/docker': '#!/bin/sh\necho "no daemon" >&2; exit 125' });
    expect(await repair(project)).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('cannot start: no daemon'),
    });
    project.write(settings(''));
    expect(await repair(project)).toMatchObject({ code: 3, stderr: expect.stringContaining('sandbox_image') });
    expect(project.notes('checks')).toEqual([]);
  });
});
