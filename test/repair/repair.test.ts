import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { broken, FIX, fingerprint, journalOf, repair } from '../support/repairing.ts';
import { BINARY, isRunning, repository, until } from '../support/scratch.ts';

const HANG = 'sleep 600 & echo $! >> "$SCRATCH/pids"; wait';

describe('repair', () => {
  test('holds a verified patch, changes nothing, and applies it once', async () => {
    const project = broken();
    const before = fingerprint(project);
    const held = await project.roundfix('repair');
    expect(held.code).toBe(0);
    expect(held.stdout.replace(/repair-\d+/, 'repair-N').replace(/^index .*\n/m, '')).toMatchInlineSnapshot(`
      "HELD, VERIFIED: \`sh test/check.sh\` failed before the change, and passes now
        check: sh test/check.sh
        patch: .roundfix/repair-N.patch

      diff --git a/add.js b/add.js
      --- a/add.js
      +++ b/add.js
      @@ -1 +1 @@
      -module.exports = (a, b) => a - b;
      +module.exports = (a, b) => a + b;

      Nothing has been applied. To apply it: roundfix repair --apply
      "
    `);
    expect(fingerprint(project)).toBe(before);
    expect(project.notes('checks')).toHaveLength(3);
    expect(project.notes('turns')).toEqual(['repair 1']);

    expect((await project.roundfix('repair', '--apply')).code).toBe(0);
    expect(project.git('status', '--porcelain')).toBe(' M add.js');
    const again = await project.roundfix('repair', '--apply');
    expect([again.code, again.stderr]).toEqual([3, expect.stringContaining('no patch is held')]);
    expect(await repair(project)).toMatchObject({ code: 0, outcome: 'green', label: null, reason: null, patch: null });
    expect(project.notes('turns')).toHaveLength(1);
  });

  test("journals the patch's hash and an estimated cost", async () => {
    const project = broken(`${FIX}; echo done`);
    const { run, patch } = await repair(project);
    const journal = journalOf(project, run);
    const sha256 = createHash('sha256').update(readFileSync(patch)).digest('hex');
    expect(journal).toContainEqual(expect.objectContaining({ type: 'repair', outcome: 'held', sha256 }));
    const cost = journal.find(({ type }) => type === 'cost');
    expect(cost.estimated).toBe(true);
    expect(Math.min(cost.tokens, cost.charsIn, cost.charsOut)).toBeGreaterThan(0);
  });

  test.each([
    ['no-change', ':', 2],
    ['still-red', 'echo nope > add.js', 4],
    ['agent-failed', 'echo "the model is on fire" >&2; exit 1', 2],
    ['blocked', 'echo "BLOCKED: no idea"', 2],
  ])('fails with %s after one turn', async (reason, script, checks) => {
    const project = broken(script);
    const result = await repair(project);
    expect(result).toMatchObject({ code: 2, outcome: 'failed', reason, label: null, patch: null });
    // An error of no known kind is tried once more.
    expect([project.notes('turns').length, project.notes('checks').length]).toEqual([
      reason === 'agent-failed' ? 2 : 1,
      checks,
    ]);
    if (reason === 'agent-failed') expect(result.why).toContain('the model is on fire');
    if (reason === 'still-red') expect(readFileSync(result.rejected, 'utf8')).toContain('+nope');
    expect((await project.roundfix('repair', '--apply')).code).toBe(3);
  });

  test('--turns 2 allows the feedback turn', async () => {
    const project = broken(`if [ $ROUNDFIX_ATTEMPT = 1 ]; then echo nope > add.js; else ${FIX}; fi`);
    expect(await repair(project, '--turns', '2')).toMatchObject({ code: 0, label: 'VERIFIED' });
    expect(project.notes('turns')).toEqual(['repair 1', 'repair 2']);
  });

  test.each(['-eq 1', '-eq 2'])('entry samples that disagree call no agent (green on run %s)', async (when) => {
    const project = broken();
    const flaky = `echo x >> "$SCRATCH/runs"; echo log > out.log; [ $(wc -l < "$SCRATCH/runs") ${when} ]`;
    expect(await repair(project, '--cmd', flaky)).toMatchObject({ code: 4, outcome: 'flaky', patch: null });
    expect(project.notes('turns')).toEqual([]);
    expect(project.exists('out.log')).toBe(false);
  });

  test('a proposal that is red and then green is held as FLAKY', async () => {
    const check = 'echo x >> "$SCRATCH/runs"; [ $(wc -l < "$SCRATCH/runs") -ge 4 ]';
    expect(await repair(broken(), '--cmd', check)).toMatchObject({ code: 0, outcome: 'held', label: 'FLAKY' });
  });

  test('says so when the agent writes to the real tree', async () => {
    const result = await repair(broken(`${FIX}; echo sly > "$SCRATCH/project/other.js"`));
    expect(result).toMatchObject({ label: 'UNVERIFIED', why: expect.stringContaining('other.js changed in your own') });
  });

  test('does not mistake its own redirected output for that', () => {
    const project = broken();
    project.sh(`node "${BINARY}" repair > repair.log 2>&1`);
    expect(project.read('repair.log')).toContain('HELD, VERIFIED');
  });

  test('exits 3, with no agent paid, when it cannot start', async () => {
    const project = broken();
    const refusals = [
      [['--timeout', 'abc'], '--timeout must be'],
      [['--nonsense'], '--nonsense'],
      [['--apply', '--list'], 'cannot be combined'],
      [['nowhere'], 'not a directory'],
      [['--agent', 'nobody'], 'unknown agent'],
      [['--approve'], 'no repair is waiting'],
      [['--cmd', 'nmp test'], 'nmp was not found'],
    ];
    for (const [args, message] of refusals) {
      expect(await repair(project, ...args)).toMatchObject({ code: 3, stderr: expect.stringContaining(message) });
    }
    project.write({ '.roundfixrc.yml': 'verification:\n  timeout: soon\n' });
    expect((await repair(project)).code).toBe(3);
    expect(await repair(repository({ 'a.txt': 'a' }))).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('no runnable check'),
    });
    expect(project.notes('turns')).toEqual([]);
  });

  test('a check that would resolve outside the copy is refused, with nothing copied or recorded', async () => {
    const project = broken();
    const escapes = {
      'lib/python3.11/site-packages/app.pth': `echo "$PWD/src" > $F`,
      'lib/app': 'ln -s "$PWD" $F',
      '../bin/runner': 'printf \'#!/bin/sh\\nexec sh %s/test/check.sh\\n\' "$PWD" > $F; chmod +x $F',
    };
    for (const [file, script] of Object.entries(escapes)) {
      project.sh(`rm -rf lib; F=${file}; mkdir -p $(dirname $F); ${script}`);
      const result = await repair(project, '--cmd', 'runner');
      expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining(file.replace('..', '')) });
    }
    expect((await repair(project, '--cmd', `sh ${project.path('test/check.sh')}`)).code).toBe(3);
    expect(project.exists('.roundfix')).toBe(false);
    expect(project.sh('find ~/roundfix-workspaces -type f')).toBe('');
  });
});

describe('what hangs is ended, and leaves nothing behind', () => {
  function expectUntouched(project, before) {
    expect(project.notes('pids').length).toBeGreaterThan(0);
    expect(project.notes('pids').filter(isRunning)).toEqual([]);
    expect(fingerprint(project)).toBe(before);
  }

  test('a check', async () => {
    const project = broken();
    const before = fingerprint(project);
    const result = await repair(project, '--cmd', HANG, '--check-timeout', '2');
    expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('timed out after 2s') });
    expect(project.notes('pids')).toHaveLength(1);
    expectUntouched(project, before);
  });

  test('a proposer', async () => {
    const project = broken(HANG);
    const before = fingerprint(project);
    const result = await repair(project, '--timeout', '2');
    expect(result).toMatchObject({ code: 2, reason: 'agent-failed', why: expect.stringContaining('timed out') });
    expectUntouched(project, before);
  });

  test.each([
    ['SIGINT', 130],
    ['SIGKILL', 'SIGKILL'],
  ])('%s during the proposal, whose edits the next repair continues from', async (signal, code) => {
    const project = broken(`if [ -f begun.js ]; then ${FIX}; else echo 1 > begun.js; ${HANG}; fi`);
    const before = fingerprint(project);
    const running = project.start('repair');
    await until(() => project.notes('pids').length > 0);
    running.child.kill(signal);
    expect((await running.done).code).toBe(code);
    if (signal === 'SIGKILL') await until(() => !project.notes('pids').some(isRunning));
    expectUntouched(project, before);
    const { patch } = await repair(project, '--timeout', '20');
    expect(readFileSync(patch, 'utf8')).toContain('b/begun.js');
  });
});
