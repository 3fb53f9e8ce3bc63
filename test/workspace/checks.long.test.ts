import { describe, expect, test } from 'vitest';
import { openTerminal, withRoundfixOnPath } from '../setup/terminal.ts';
import { byItem, implement, projectWith, waitFor } from '../support/implementing.ts';
import { broken, FIX, repair } from '../support/repairing.ts';
import { hasProgram, repository } from '../support/scratch.ts';

async function expectToLand(project) {
  const { code, stdout, stderr } = await implement(project);
  expect(code, stdout + stderr).toBe(0);
  return stderr;
}

describe('a runner that would watch for changes', () => {
  test('is run without the flag that a script gives it', async () => {
    const scripts = { pretest: 'echo pre >> "$SCRATCH/steps"', test: 'node --test --watch' };
    const files = { 'package.json': JSON.stringify({ scripts }), 'a.test.js': "require('node:test')('a', () => {});" };
    const project = projectWith({ a: {} }, { files, config: { verification: { timeout: '60s' } } });
    expect(await expectToLand(project)).not.toContain('CI=true');
    expect(project.notes('steps')).toContain('pre');
  });

  test('is known by its words, and run again with CI=true', async () => {
    const verification = '[ -n "$CI" ] || { echo "Watching for file changes."; sleep 600; }';
    const project = projectWith({ a: {} }, { config: { defaults: { verification } } });
    expect((await expectToLand(project)).match(/stayed to watch for changes/g)).toHaveLength(1);
  });
});

test.skipIf(!hasProgram('tmux'))("the live view shows a check's last line, on entry and for a Task", async () => {
  const says = (step) => `echo first; echo "compiling ${step}"; ${waitFor(`test -f "$SCRATCH/${step}"`)}`;
  const files = { 'check.sh': `if test -f a.txt; then ${says('task')}; else ${says('entry')}; fi` };
  const project = projectWith({ a: {} }, { files, config: { defaults: { verification: 'sh check.sh' } } });
  const terminal = openTerminal(
    withRoundfixOnPath(project),
    'roundfix implement --spec demo --agent scripted; echo "exit $?"',
  );
  for (const step of ['entry', 'task']) {
    await terminal.shows(`compiling ${step}`);
    project.write({ [`../${step}`]: '' });
  }
  await terminal.shows('exit 0');
  expect(terminal.screen()).not.toContain('compiling');
});

describe('services', () => {
  const DIRTIES = 'test ! -s "$SCRATCH/db-$ROUNDFIX_SLOT" && echo row > "$SCRATCH/db-$ROUNDFIX_SLOT"';
  const worktree = { reset: ': > "$SCRATCH/db-$ROUNDFIX_SLOT"' };

  test('worktree.reset runs before each sample, and the agent is told of its slot', async () => {
    const project = projectWith(
      { a: {}, b: { needs: ['a'] } },
      { config: { defaults: { verification: DIRTIES }, worktree } },
    );
    await expectToLand(project);
    expect(project.read('../prompt-a-1')).toContain('ROUNDFIX_SLOT');
  });

  test('worktree.reset runs in a repair', async () => {
    const config = { repair: { check: `${DIRTIES} && sh test/check.sh` }, worktree };
    const project = broken(FIX, { '.roundfixrc.yml': JSON.stringify(config) });
    expect(await repair(project, '--agent', 'scripted')).toMatchObject({ label: 'VERIFIED' });
  });

  test('a reset that fails refuses the Run in its own words', async () => {
    const config = { defaults: { verification: 'true' }, worktree: { reset: 'echo "no such role"; exit 1' } };
    const { code, stderr } = await implement(projectWith({ a: {} }, { config }));
    expect(code).toBe(2);
    expect(stderr).toMatch(/worktree\.reset failed[\s\S]*no such role/);
  });

  test("a check that lost its port to another agent's tests is taken again, and costs no turn", async () => {
    // A socket file fails to bind as a port does, and no other program on the machine can want it.
    const suite = `const { existsSync, writeFileSync } = require('node:fs');
      const at = (name) => process.env.SCRATCH + '/' + name;
      const server = require('node:net').createServer().listen(at('port'), () => {
        if (!process.argv[2]) return server.close();
        writeFileSync(at('listening'), '');
        setInterval(() => existsSync(at('free')) && server.close(() => process.exit()), 50);
      });`;
    const agent = byItem({
      a: `${waitFor('test -f "$SCRATCH/listening"')}; touch a.txt`,
      b: 'node suite.js hold; touch b.txt',
    });
    const config = { defaults: { verification: 'node suite.js' } };
    const project = projectWith({ a: {}, b: {} }, { files: { 'suite.js': suite }, config, agent });
    const run = project.start('implement', '--spec', 'demo', '--agent', 'scripted');
    await expect.poll(() => run.output.stderr, { timeout: 120_000 }).toContain('waits until it can run alone');
    project.write({ '../free': '' });
    expect((await run.done).code, run.output.stderr).toBe(0);
    expect(project.notes('turns').sort()).toEqual(['a 1', 'b 1']);
  });
});

describe('verification.autofix', () => {
  const autofix = 'for file in *.txt; do tr -d " " < $file > tmp; mv tmp $file; done; exit 1';

  test("spares the turn for whitespace, and keeps only its edits to the proposal's files", async () => {
    const config = { defaults: { verification: '! grep -s " " a.txt' }, verification: { autofix } };
    const project = projectWith({ a: {} }, { config, files: { 'old.txt': 'o l d\n' }, agent: 'echo "n e w" > a.txt' });
    await expectToLand(project);
    expect([project.read('a.txt'), project.read('old.txt'), project.notes('turns')]).toEqual([
      'new\n',
      'o l d\n',
      ['a 1'],
    ]);
  });

  test('is offered by init', async () => {
    const project = repository({
      'package.json': JSON.stringify({ scripts: { test: 'true', format: 'prettier -w .' } }),
    });
    const { stdout } = await project.roundfix('init');
    expect(stdout).toContain('Formatter: npm run format');
    expect(project.read('.roundfixrc.yml')).toMatch(/# *autofix: .?npm run format/);
  });
});
