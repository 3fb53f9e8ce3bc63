import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { byItem, implement, landedSubjects, leftoverRefs, projectWith } from '../support/implementing.ts';
import { BINARY, isRunning, until } from '../support/scratch.ts';
import {
  crashWhenHeld,
  dyingAt,
  expectRefusal,
  HALF_THEN_REST,
  HOLD,
  IMPLEMENT,
  journalOf,
  json,
  jsonLines,
  release,
  runIds,
  untilHeld,
  untilNoProcesses,
} from './support.ts';

async function expectRerunWorks(project) {
  const { code, stderr } = await implement(project);
  expect(code, stderr).toBe(0);
  expect(landedSubjects(project)).toEqual(['feat: build one']);
  expect(leftoverRefs(project)).toBe('');
  expect((await project.roundfix('storage', 'verify')).code).toBe(0);
}

describe('nothing outlives its Run', () => {
  // One that ignores SIGTERM, one that has lost its environment, and one that has left the group and its parent.
  const BROOD = `
    stubborn='trap "" TERM; echo $$ >> "$0/held"; n=0; while [ $((n+=1)) -lt 200 ]; do sleep 1; done'
    sh -c "$stubborn" "$SCRATCH" &
    (env -i PATH="$PATH" sh -c "$stubborn" "$SCRATCH" &)
    node -e 'child_process.spawn("sh", ["-c", ...process.argv.slice(1)], { detached: true, stdio: "ignore" }).unref()' "$stubborn" "$SCRATCH"
    trap "" TERM; ${HOLD}`;
  const projects = {
    agent: () => projectWith({ one: {} }, { agent: BROOD }),
    check: () => projectWith({ one: { verify: 'sh check.sh' } }, { files: { 'check.sh': BROOD } }),
  };
  const survivors = (project) => project.notes('held').filter(isRunning);
  const started = async (who) => {
    const project = projects[who]();
    const run = project.start(...IMPLEMENT);
    await untilHeld(project, 4);
    return { project, run };
  };

  test.each(Object.keys(projects))('after kill -9, of the %s', async (who) => {
    const { project, run } = await started(who);
    run.child.kill('SIGKILL');
    await until(() => survivors(project).length === 0, 60_000);
    await untilNoProcesses(project);
  });

  test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('after %s', async (signal) => {
    const { project, run } = await started('agent');
    run.child.kill(signal);
    expect((await run.done).code).toBe(130);
    expect(survivors(project)).toEqual([]);
  });

  test('after stop --force, which proves it before it returns, even of a suspended owner', async () => {
    const { project, run } = await started('check');
    run.child.kill('SIGSTOP');
    expectRefusal(await implement(project), /another Run is active/);
    const { code, stdout } = await project.roundfix('stop', '--spec', 'demo', '--force');
    expect(survivors(project)).toEqual([]);
    expect(isRunning(run.child.pid)).toBe(false);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^Roundfix Run force-stopped\n.*State: Stopped/s)]);
  });
});

test('a Run that was suspended for longer than its timeouts blames neither its agent nor its check', async () => {
  const config = { agent: { idle_timeout: '15s' }, verification: { timeout: '15s' } };
  const files = { 'check.sh': `test -f checked.txt || exit 1; ${HOLD}` };
  const agent = byItem({ working: `${HOLD}; touch working.txt` });
  const project = projectWith({ working: {}, checked: { verify: 'sh check.sh' } }, { agent, config, files });
  const run = project.start(...IMPLEMENT);
  await untilHeld(project, 2);
  run.child.kill('SIGSTOP');
  release(project);
  await sleep(16_000);
  run.child.kill('SIGCONT');
  expect(await run.done).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/timed out|fell silent/) });
});

describe('a dead Run', () => {
  const crashed = async () => {
    const project = projectWith({ one: {} }, { agent: HALF_THEN_REST });
    await crashWhenHeld(project);
    return [project, runIds(project)[0]];
  };

  test('ends the wait of whoever follows it', async () => {
    const project = projectWith({ one: {} }, { agent: HOLD });
    const run = project.start(...IMPLEMENT);
    await untilHeld(project);
    const [events, attach, leaver] = [
      ['events', 'last', '--follow'],
      ['attach', 'last'],
      ['attach', 'last'],
    ].map((args) => project.start(...args));
    await until(() => [events, attach, leaver].every(({ output }) => output.stdout.includes('one')));
    leaver.child.kill('SIGINT');
    expect(await leaver.done).toMatchObject({ code: 130, stderr: expect.stringContaining('the Run goes on') });
    expect((await json(project, 'runs', 'list')).runs).toHaveLength(1);

    run.child.kill('SIGKILL');
    expect(jsonLines((await events.done).stdout).at(-1)).toMatchObject({ outcome: 'Failed', reason: 'its owner died' });
    expect((await attach.done).stdout).toContain('Run reached Failed: its owner died');
  });

  test('is continued by exactly one of several rivals', async () => {
    const project = projectWith({ one: {} }, { agent: `${HOLD}; touch one.txt` });
    await crashWhenHeld(project);
    const refused = [];
    const rivals = Array.from({ length: 6 }, () => implement(project).then((result) => refused.push(result.code)));
    await until(() => refused.length === 5);
    release(project);
    await Promise.all(rivals);
    expect(refused).toEqual([2, 2, 2, 2, 2, 0]);
  });

  test('is closed by stop, which saves its edits', async () => {
    const [project] = await crashed();
    expect((await project.roundfix('stop', '--spec', 'demo')).stdout).toMatch(
      /^Roundfix Run stopped\n.*State: Stopped/s,
    );
    expect((await project.roundfix('runs', 'diff', 'last')).stdout).toContain('+half');
    await expectRerunWorks(project.write({ '../home/roundfix-workspaces': null }));
  });

  test('is recovered from a torn journal line, and from git locks that its snapshot left', async () => {
    const [project, id] = await crashed();
    project.sh(`printf '{"v":1,"seq":9' >> ${journalOf(id)}`);
    project.sh(
      'for slot in "$HOME"/roundfix-workspaces/*/agent-1; do touch $slot/index.lock $slot/tree/project/.git/index.lock; done',
    );
    project.write({ [`.git/refs/roundfix/work/spec%3ademo/one/${id}.lock`]: '' });
    await expectRerunWorks(project);
  });

  test('whose locks someone deleted is continued from its edits all the same', async () => {
    const [project] = await crashed();
    await expectRerunWorks(release(project).write({ '.roundfix/locks': null }));
    expect(project.read('one.txt')).toBe('half\nrest\n');
  });

  test('lasted until its last record, however much later it is closed', async () => {
    const [project, id] = await crashed();
    const { endedAt } = await json(project, 'runs', 'show', id);
    await expectRerunWorks(project);
    expect(await json(project, 'runs', 'show', id)).toMatchObject({ state: 'Failed', abandoned: true, endedAt });
  });

  test('is recovered from git locks on its pins and its Run Branch', async () => {
    const project = projectWith({ one: {} });
    await project.roundfix(...IMPLEMENT, dyingAt('item-settled:after'));
    const refs = leftoverRefs(project).split('\n');
    expect(refs).toHaveLength(2);
    for (const ref of refs) project.write({ [`.git/${ref}.lock`]: '' });
    await expectRerunWorks(project);
    expect(project.notes('turns')).toEqual(['one 1']);
  });

  test('whose workspace a reboot wiped resumes from its last snapshot', async () => {
    const project = projectWith(
      { one: {} },
      { agent: `if [ -e draft ]; then ${HOLD}; cp draft one.txt; else echo paid > draft; fi` },
    );
    await crashWhenHeld(project);
    await expectRerunWorks(release(project).write({ '../home/roundfix-workspaces': null }));
    expect(project.notes('turns')).toEqual(['one 1', 'one 2', 'one 2']);
    expect(project.read('one.txt')).toBe('paid\n');
  });

  test('on another host keeps its locks until the user vouches that it is gone', async () => {
    const [project, id] = await crashed();
    for (const path of project
      .sh(`ls .roundfix/locks/* "$HOME"/roundfix-workspaces/*/*.lock ${journalOf(id)}`)
      .split('\n')) {
      project.write({ [path]: project.read(path).replace(/"host":"[^"]*"/, '"host":"elsewhere"') });
    }
    expectRefusal(await implement(project), /on elsewhere.*--owner-identity-unreadable/s);
    expect(await project.roundfix('stop', id, '--force')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('could not be proven'),
    });
    expect((await project.roundfix('stop', id, '--force', '--owner-identity-unreadable')).code).toBe(0);
    expect((await implement(release(project))).code).toBe(0);
    expect(project.read('one.txt')).toBe('half\nrest\n');
  });
});

describe('a disk that cannot be written', () => {
  const expectClearError = ({ code, stdout, stderr }, cause) => {
    expect([1, 2], stderr).toContain(code);
    expect(stdout + stderr).toMatch(cause);
    expect(stderr).toContain('then run the same command again');
    expect(stderr).not.toMatch(/^\s+at /m);
  };

  test.each([
    'run-started',
    'check',
    'turn-started',
    'turn-ended',
    'pinned',
    'verdict',
    'item-settled',
    'integrated',
    'run-ended',
  ])('fills up at the %s record', async (type) => {
    const project = projectWith({ one: {} });
    expectClearError(await project.roundfix(...IMPLEMENT, dyingAt(`${type}:full`)), /no space left on device/);
    await untilNoProcesses(project);
    await expectRerunWorks(project);
    if (type !== 'turn-ended') expect(project.notes('turns')).toEqual(['one 1']);
  });

  // A mount namespace of its own gives a test a real file system to fill or to lock, whoever runs it.
  const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/tmp']).status === 0;
  const mounted = (project, script) => {
    const env = { ...project.env, RUN: `node ${BINARY} ${IMPLEMENT.join(' ')}` };
    const { status, stdout, stderr } = spawnSync('unshare', ['-rm', 'sh', '-c', script], {
      cwd: project.dir,
      env,
      encoding: 'utf8',
    });
    return { code: status, stdout, stderr };
  };

  test.skipIf(!canMount)('is a read-only .roundfix', async () => {
    const project = projectWith({ one: {} });
    expectClearError(
      mounted(project, 'mkdir .roundfix; mount -t tmpfs -o ro none .roundfix; $RUN'),
      /read-only file system.*\.roundfix/,
    );
    expect(project.git('branch', '--show-current')).toBe('main');
    await expectRerunWorks(project);
  });

  test.skipIf(!canMount).each(['.roundfix', '../home/roundfix-workspaces', '.git/objects'])(
    'is a full %s',
    (folder) => {
      const agent = `touch one.txt; [ -e "$SCRATCH/freed" ] || cat /dev/zero > "$SCRATCH/project/${folder}/filler" 2> /dev/null; yes | head -9999`;
      const project = projectWith({ one: {} }, { agent });
      const { stdout } = mounted(
        project,
        `mkdir -p ${folder}; cp -a ${folder} ../before; mount -t tmpfs -o size=2m none ${folder}; cp -a ../before/. ${folder}
       $RUN > ../out 2> ../err; echo $?
       rm ${folder}/filler; touch ../freed
       $RUN > /dev/null; echo $?; git fsck --no-dangling; git log --format=%s main..`,
      );
      const [code, ...rest] = stdout.split('\n');
      expectClearError(
        { code: Number(code), stdout: project.read('../out'), stderr: project.read('../err') },
        /free some.* space/i,
      );
      expect(rest).toEqual(['0', 'feat: build one', '']);
    },
  );
});
