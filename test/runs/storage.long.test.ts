import { describe, expect, test } from 'vitest';
import { byItem, implement, landedSubjects, leftoverRefs, projectWith } from '../support/implementing.ts';
import { broken, brokenWithoutGit, FIX } from '../support/repairing.ts';
import {
  crashWhenHeld,
  expectRefusal,
  HALF_THEN_REST,
  HOLD,
  IMPLEMENT,
  journalOf,
  json,
  release,
  runIds,
  untilHeld,
} from './support.ts';

const EXPIRE_AT_ONCE = { store: { journal_retention: '1ms' } };
const reconciled = async (project, ...args) => (await json(project, 'reconcile', ...args)).results;

describe('reconcile', () => {
  /** A Run whose two commits wait on its Run Branch, since a file of the user's was in their way. */
  async function pending() {
    const project = projectWith({ one: {}, two: { needs: ['one'] } }).write({ 'one.txt': 'mine' });
    expect((await implement(project)).stdout).toContain('IntegrationPending');
    const [id] = runIds(project);
    return { project: project.write({ 'one.txt': null }), id, branch: `roundfix/run-${id}` };
  }

  test('keeps commits that are nowhere else, and carries them forward on request', async () => {
    const { project, id } = await pending();
    for (const flag of ['--apply', '--discard-superseded']) {
      expect(await reconciled(project, flag)).toMatchObject([
        { runId: id, classification: 'unintegrated', action: 'preserve' },
      ]);
    }
    expect((await project.roundfix('reconcile', id, '--carry-forward')).code).toBe(0);
    expect(landedSubjects(project)).toEqual(['feat: build one', 'feat: build two']);
    expect(await reconciled(project, '--apply')).toMatchObject([{ outcome: 'Clean', action: 'released' }]);
  });

  test('carries nothing onto a branch that has moved, where it was never judged', async () => {
    const { project, id } = await pending();
    project.commit('theirs');
    expect(await project.roundfix('reconcile', id, '--carry-forward')).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('has moved'),
    });
    expect(landedSubjects(project)).toEqual(['theirs']);
  });

  test.each([
    ['ancestry', (branch) => `git merge -q --ff-only ${branch}`],
    [
      'content',
      (branch) =>
        `git switch -q main; git merge -q --squash ${branch}; git commit -qm squashed; git branch -qD feat/demo`,
    ],
    [
      'rebase',
      (branch) =>
        `git commit -q --allow-empty -m other; git cherry-pick ..${branch}; echo later > one.txt; git commit -qam later`,
    ],
  ])('proves integration by %s, previews the release, and makes the Run Clean', async (proof, integrate) => {
    const { project, id, branch } = await pending();
    project.sh(integrate(branch));
    const { stdout } = await project.roundfix('reconcile');
    expect(stdout).toMatch(new RegExp(`${id}  IntegrationPending  safe  would release\n.* by ${proof}\n`));
    expect(leftoverRefs(project)).toContain(branch);

    expect(await reconciled(project, '--apply')).toMatchObject([{ classification: 'safe', action: 'released' }]);
    expect(leftoverRefs(project)).toBe('');
    expect(await reconciled(project)).toMatchObject([{ outcome: 'Clean', classification: 'released' }]);
    expect((await project.roundfix('storage', 'verify')).code).toBe(0);
  });

  test('leaves a Run Branch that is checked out, and one whose journal is gone', async () => {
    const { project, id, branch } = await pending();
    project.git('worktree', 'add', '-q', '../other', branch);
    expect(await reconciled(project, id, '--discard')).toMatchObject([
      { refusalReason: expect.stringContaining('checked out') },
    ]);
    project.write({ '.roundfix': null }).git('worktree', 'remove', '../other');
    expect(await reconciled(project, '--apply')).toMatchObject([{ classification: 'unknown', action: 'preserve' }]);
    await reconciled(project, id, '--discard');
    expect(leftoverRefs(project)).toBe('');
  });

  test("drops a failed Task's work only by an explicit discard, which the journal records", async () => {
    const project = projectWith({ one: {} }, { agent: 'echo kept > draft.txt' });
    await implement(project);
    const snapshot = project.git('rev-parse', leftoverRefs(project));
    expect(await reconciled(project, '--discard-superseded')).toMatchObject([
      { classification: 'dirty', action: 'preserve' },
    ]);
    expectRefusal(await project.roundfix('reconcile', '--discard'), /needs the id of a Run/);

    const task = 'specs/demo/one.md';
    project.commit('by hand', { 'one.txt': '', [task]: project.read(task).replace('failed', 'completed') });
    expect(await reconciled(project, '--apply')).toMatchObject([{ classification: 'superseded', action: 'preserve' }]);
    expect((await project.roundfix('reconcile', '--discard-superseded', '--dry-run')).stdout).toMatch(
      /would discard\n.*Apply with: roundfix reconcile --discard-superseded\n$/s,
    );
    expect(await reconciled(project, '--discard-superseded')).toMatchObject([{ action: 'discarded' }]);
    expect(leftoverRefs(project)).toBe('');
    expect(project.read(journalOf(runIds(project)[0]))).toMatch(new RegExp(`reconcile: discard \\S+ at ${snapshot}`));
  });
});

describe('gc', () => {
  test('spares the workspace of a dead Run until reconcile has saved its edits, and its journal until they land', async () => {
    const project = projectWith({ one: {} }, { agent: HALF_THEN_REST, config: EXPIRE_AT_ONCE });
    await crashWhenHeld(project);
    const spared = async () => (await json(project, 'gc')).spared.map(({ why }) => why.split(';')[0]);
    expect(await spared()).toEqual(['it holds work', 'it holds unsaved work']);
    expect(await reconciled(project, '--apply')).toMatchObject([{ classification: 'dirty', worktree: '' }]);
    expect(await spared()).toEqual(['it holds work']);

    expect((await implement(project)).code).toBe(0);
    expect(project.read('one.txt')).toBe('half\nrest\n');
    expect(await spared()).toEqual([]);
    expect(project.sh('find .roundfix/runs "$HOME/roundfix-workspaces" -type f')).toBe('');
  });

  test('and reconcile, between a verdict and its landing, cost a live Run nothing', async () => {
    const project = projectWith({ one: {}, two: { needs: ['one'] } }, { config: EXPIRE_AT_ONCE });
    project.write({ '.git/hooks/pre-commit': `#!/bin/sh\n[ -e two.txt ] || exit 0\n${HOLD}\n` });
    const run = project.start(...IMPLEMENT);
    await untilHeld(project);
    const refs = leftoverRefs(project);
    for (const args of [['gc'], ['reconcile', '--discard-superseded']])
      expect((await project.roundfix(...args)).code).toBe(0);
    expectRefusal(await project.roundfix('reconcile', 'last', '--discard'), /is active/);
    expect(leftoverRefs(project)).toBe(refs);

    release(project);
    expect((await run.done).code).toBe(0);
    expect(landedSubjects(project)).toHaveLength(2);
    expect(project.sh('git fsck --no-dangling --no-progress 2>&1')).toBe('');
  });

  test("sheds an agent's raw output long before the journal, which never held it; storage report counts both", async () => {
    const project = projectWith({ one: {} }, { agent: `yes chatter | head -c 5000000 >&2; ${byItem({})}` });
    await implement(project);
    const measure = async () =>
      JSON.parse((await project.roundfix('storage', 'report', '--json', { cwd: '..' })).stdout).repositories[0];
    const { bytes, states } = await measure();
    expect(states).toEqual({ Clean: 1 });
    expect(bytes.payloads).toBeGreaterThan(5_000_000);
    expect(bytes.journals).toBeLessThan(50_000);

    const [{ totals }] = (await json(project, 'gc', 'sanitize', '--apply')).repositories;
    expect(totals.artifactBytes + totals.workspaceBytes).toBe(bytes.reclaimable);
    expect((await measure()).bytes).toMatchObject({ payloads: 0, reclaimable: 0, journals: bytes.journals });
  });

  test("spares the copy that holds an interrupted repair's work, until that is discarded", async () => {
    const project = broken(`${FIX}; ${HOLD}`);
    const run = project.start('repair', '--agent', 'scripted');
    await untilHeld(project);
    await project.roundfix('stop', 'last', '--force');
    await run.done;
    expect((await json(project, 'gc')).spared).toMatchObject([
      { why: expect.stringContaining('it holds unsaved work') },
    ]);
    expect(await reconciled(project, 'last', '--discard')).toMatchObject([
      { classification: 'dirty', action: 'discarded' },
    ]);
    expect((await json(project, 'gc')).removals).toMatchObject([{ kind: 'repair-copy' }]);
  });

  test('reclaims the copy of a folder without git, and the workspaces of a deleted repository', async () => {
    const plain = brokenWithoutGit();
    await plain.roundfix('repair', '--agent', 'scripted');
    for (const args of ['runs list', 'runs show last --html', 'events last', 'storage verify']) {
      expect(await plain.roundfix(...args.split(' ')), args).toMatchObject({ code: 0 });
    }
    expect((await json(plain, 'gc')).removals).toMatchObject([{ kind: 'repair-copy' }]);

    const project = projectWith({ one: {} });
    await implement(project);
    const sanitize = () => project.roundfix('gc', 'sanitize', '--apply', { cwd: '..' });
    project.write({ '.': null });
    expect((await sanitize()).stdout).toContain('Idle workspaces and copies removed: 2');
    expect((await sanitize()).stdout).toBe('No repository has Runs.\n');
  });

  test('keeps every Run with a retention of 0', async () => {
    const project = projectWith(
      { one: {} },
      { agent: `echo hello; ${byItem({})}`, config: { store: { journal_retention: 0 } } },
    );
    await implement(project);
    expect(new Set((await json(project, 'gc')).removals.map(({ kind }) => kind))).toEqual(new Set(['workspace']));
    expect((await project.roundfix('gc')).stdout).toMatch(/^GC skipped\n/);
  });
});

test("a linked worktree sees its sibling's Runs, and --all those of other repositories", async () => {
  const project = projectWith({ one: {} });
  await implement(project);
  project.sh('git worktree add -q ../linked main; git init -q ../unrelated');
  const list = async (cwd, ...args) =>
    (await project.roundfix('runs', 'list', '--state', 'all', ...args, { cwd })).stdout;
  expect(await list('../linked')).toContain(runIds(project)[0]);
  expect(await list('../unrelated')).toBe('No Runs found.\n');
  expect(await list('../unrelated', '--all')).toContain(`  feat/demo  ${project.dir}\n`);
});
