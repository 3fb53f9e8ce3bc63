import { expect, test } from 'vitest';
import { openTerminal, withRoundfixOnPath } from '../setup/terminal.ts';
import { byItem, implement, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { BINARY, hasProgram, repository } from '../support/scratch.ts';
import { expectRefusal, HOLD, IMPLEMENT, release, runIds, storeRun } from './support.ts';

test.skipIf(!hasProgram('tmux'))(
  'a terminal gets a live view, which leaves only what was settled; `runs` replays it',
  async () => {
    const project = withRoundfixOnPath(
      projectWith(
        { quick: {}, slow: { needs: ['quick'] } },
        { agent: byItem({ slow: `${HOLD}; ${WRITES_ITS_FILE}` }) },
      ),
    );
    const terminal = openTerminal(project, `roundfix ${IMPLEMENT.join(' ')}; read next; clear; roundfix runs`);
    await terminal.shows('━━━━━━━━━━────────── 1/2');
    await terminal.shows('slow  Build slow');
    release(project);
    await terminal.shows('Clean: all 2 Task(s) completed.');
    expect(terminal.screen()).toMatch(/^✓ quick {2}Build quick {2}VERIFIED \w{7} · [\d:]+\n✓ slow /m);
    expect(terminal.screen()).not.toMatch(/━|─/);

    terminal.press('Enter');
    await terminal.shows('Which Run?');
    terminal.press('Enter');
    await terminal.shows('✓ slow  Build slow  VERIFIED');
  },
);

test.skipIf(!hasProgram('tmux'))('the live view calls an item by its name, as the plain lines do', async () => {
  const project = withRoundfixOnPath(repository());
  storeRun(project, 0, [
    { type: 'item-started', item: '0f3a9c', name: 'round-1-fix', title: 'Fix it', batch: 1, kind: 'batch' },
    { type: 'item-settled', item: '0f3a9c', status: 'completed' },
  ]);
  const terminal = openTerminal(project, 'roundfix attach last');
  await terminal.shows('Run reached Clean');
  expect(terminal.screen()).toContain('✓ round-1-fix  Fix it');
});

test("an agent's reads and edits are one line each, unless --no-agent-console", async () => {
  const tool = { type: 'tool_use', id: 't', name: 'Read', input: { file_path: 'notes\u001b[2J.md' } };
  const events = [
    { type: 'assistant', message: { content: [tool] } },
    { type: 'user', message: { content: [{ type: 'tool_result', tool_use_id: 't', content: 'the body' }] } },
    { type: 'result', subtype: 'success', result: 'Done.' },
  ];
  const project = projectWith({ one: {}, two: {} }).write({
    '../said': events.map((event) => `${JSON.stringify(event)}\n`).join(''),
    '../bin/claude': `#!/bin/sh\ncat > /dev/null; ${WRITES_ITS_FILE}; cat "$SCRATCH/said"\n`,
  });
  const shown = async (...args) => {
    const { stderr } = await project.roundfix('implement', '--spec', 'demo', '--agent', 'claude', ...args);
    return stderr + project.read(`.roundfix/runs/${runIds(project).at(-1)}/console.log`);
  };
  project.write({ '.roundfixrc.yml': 'logs: { agent: true }' });
  const loud = await shown('--task', 'one');
  expect(project.sh('cat .roundfix/runs/*/agent/batch-001.log')).toMatch(
    /^== claude, work turn\nread notes.*\nDone\.$/,
  );
  expect(loud.match(/one: read notes.*\.md/g)).toHaveLength(2);
  expect(loud).not.toContain('the body');
  expect(loud).not.toContain('\u001b');
  expect(await shown('--no-agent-console')).not.toContain('read notes');
});

test('--detach reports what makes no Run as the foreground would', async () => {
  const project = projectWith({ one: { status: 'completed' } });
  expect(await implement(project, '--detach')).toEqual(await implement(project));
  expectRefusal(await implement(project, '--detach', '--task', 'nope'), /has no Task "nope"/);
  expectRefusal(await implement(project, '--detach', '--interactive'), /cannot be combined/);
});

test.skipIf(!hasProgram('chromium'))("in a browser, markup in a Task's title or diff is only text", async () => {
  const markup = '</title></text></svg><script>document.title = "run"</script><img src=x onerror=alert(1)>';
  const project = projectWith(
    { one: { title: markup }, two: { needs: ['one'] } },
    { agent: `echo '${markup}' > $ROUNDFIX_WORK_ITEM.txt` },
  );
  await implement(project);
  const page = (await project.roundfix('runs', 'show', 'last', '--html')).stdout.trim();
  const offline = '--no-sandbox --disable-background-networking --host-resolver-rules="MAP * ~NOTFOUND"';
  const dom = project.sh(`chromium --headless ${offline} --dump-dom "file://${page}"`);
  expect(dom).toContain('<title>implement spec:demo: Clean</title>');
  expect(dom).not.toMatch(/<(script|img)/);
  expect(dom).toMatch(/<h3>one — &lt;\/title&gt;/);
  expect([/<rect /g, /<path /g, /class="lane"/g, /<pre>/g].map((part) => dom.match(part).length)).toEqual([2, 1, 2, 2]);
});

test('events streams a long journal in a small heap, and stops quietly when its reader does', () => {
  const project = repository();
  const check = {
    type: 'check',
    item: 'one',
    batch: 1,
    attempt: 1,
    corner: 'after',
    phase: 'command-passed',
    command: 'true',
  };
  const id = storeRun(project, 0, Array(200_000).fill(check));
  const events = `node --max-old-space-size=24 "${BINARY}" events ${id}`;
  expect(project.sh(`${events} | wc -l`).trim()).toBe('200001');
  expect(project.sh(`{ ${events} 2> ../err; echo $? >> ../err; } | head -1 > /dev/null; cat ../err`)).toBe('0');
});
