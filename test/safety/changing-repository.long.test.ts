// The user goes on working while a Run does, in repositories of every shape.
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { crashWhenHeld, HALF_THEN_REST, HOLD, IMPLEMENT, release, untilHeld } from '../runs/support.ts';
import { implement, landedSubjects, leftoverRefs, projectWith, WRITES_ITS_FILE } from '../support/implementing.ts';
import { BROKEN, broken, FIX, repair } from '../support/repairing.ts';
import { hasProgram, PACKAGE, Scratch } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

/** Does `meddle` while the agent's turn is held. */
async function during(project, meddle) {
  const run = project.start(...IMPLEMENT);
  await untilHeld(project);
  meddle();
  release(project);
  return run.done;
}
const HELD = { agent: `${WRITES_ITS_FILE}; ${HOLD}` };

test('a prune during a feedback turn loses neither turn', async () => {
  const agent = `if [ -e first.txt ]; then git add -A; ${HOLD}; ${WRITES_ITS_FILE}; else echo 1 > first.txt; fi`;
  const project = projectWith({ a: {} }, { agent });
  const { code, stderr } = await during(project, () => project.git('gc', '-q', '--prune=now', '--aggressive'));
  expect(code, stderr).toBe(0);
  expect(project.sh('git fsck --no-dangling; cat first.txt a.txt')).toBe('1\na');
});

test('a renamed branch is followed', async () => {
  const project = projectWith({ a: {} }, HELD);
  const { code, stdout } = await during(project, () => project.git('branch', '-m', 'better-name'));
  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining('renamed to better-name') });
  expect(project.git('branch', '--format=%(refname:short)')).toBe('better-name\nmain');
  expect(landedSubjects(project)).toEqual(['feat: build a']);
});

test('where the branch has moved, the advice is the rerun, which judges the merge', async () => {
  const config = { defaults: { verification: '! { test -f a.txt && test -f mine.txt; }' } };
  const project = projectWith({ a: {} }, { ...HELD, config });
  const { code, stdout } = await during(project, () => project.commit('mine', { 'mine.txt': '' }));
  expect(code).toBe(1);
  expect(stdout).toContain('roundfix implement --spec demo --agent scripted');
  expect(stdout).not.toContain('git merge');

  expect((await implement(project)).stdout).toContain('a failed');
  expect(landedSubjects(project)).toEqual(['mine']);
});

test('a folder that is moved after a crash keeps the interrupted turn', async () => {
  const project = projectWith({ a: {} }, { agent: HALF_THEN_REST });
  await crashWhenHeld(project);
  renameSync(project.dir, project.path('../moved'));
  project.dir = project.path('../moved');
  expect((await implement(project)).code).toBe(0);
  expect(project.read('a.txt')).toBe('half\nrest\n');
});

const NEW_GIT = join(PACKAGE, 'node_modules/.tools/git/bin');

describe.skipIf(!existsSync(NEW_GIT))('a repository with a reftable', () => {
  function withReftable(files, agent) {
    const project = new Scratch().agent(agent);
    project.env.PATH = `${NEW_GIT}:${project.env.PATH}`;
    project.git('init', '-q', '--ref-format=reftable');
    return project.commit('initial', files);
  }

  test('survives a crash, lands its Task and is verified', async () => {
    const project = withReftable(specFiles({ a: {} }), HALF_THEN_REST);
    await crashWhenHeld(project);
    expect((await implement(project)).code).toBe(0);
    expect(project.read('a.txt')).toBe('half\nrest\n');
    expect(leftoverRefs(project)).toBe('');
    expect((await project.roundfix('verify')).stdout).toContain('1 intact');
  });

  test('is repaired', async () => {
    const project = withReftable(BROKEN, FIX);
    expect(await repair(project)).toMatchObject({ code: 0, label: 'VERIFIED' });
    expect((await project.roundfix('repair', '--apply')).code).toBe(0);
    expect(project.read('add.js')).toContain('a + b');
  });
});

describe('a held patch carries', () => {
  test('names that are not UTF-8', async () => {
    const name = (stem) => `"$(printf '${stem}\\351.txt')"`;
    const project = broken(`${FIX}; mv ${name('old')} ${name('new')}; echo more >> ${name('kept')}`);
    project.sh(`echo moved > ${name('old')}; echo kept > ${name('kept')}`);
    await repair(project.commit('odd names'));
    expect((await project.roundfix('repair', '--apply')).code).toBe(0);
    expect(project.sh(`cat ${name('new')} ${name('kept')}; test ! -e ${name('old')}`)).toBe('moved\nkept\nmore');
  });

  test.skipIf(!hasProgram('git-lfs'))('files of Git LFS, changed, new and removed', async () => {
    const project = broken(`${FIX}; echo second > a.png; echo new > b.png; rm c.png`);
    project.sh('git lfs install; git lfs track "*.png"');
    await repair(project.commit('images', { 'a.png': 'first\n', 'c.png': 'gone\n' }));
    expect((await project.roundfix('repair', '--apply')).code).toBe(0);
    expect(project.sh('cat *.png')).toBe('second\nnew');
  });
});

test('a filter that fails half way through the fast-forward leaves the checkout as it was', async () => {
  const files = { '.gitattributes': 'z.txt filter=frail\n', 'm.txt': 'old\n', 'z.txt': 'old\n' };
  const agent = `${WRITES_ITS_FILE}; echo new | tee m.txt > z.txt; touch "$SCRATCH/frail"`;
  const project = projectWith({ a: {} }, { agent, files });
  const smudge = `[ -e "$SCRATCH/frail" ] && [ "$PWD" = "${project.dir}" ] && exit 1; cat`;
  for (const [key, value] of Object.entries({ smudge, clean: 'cat', required: 'true' })) {
    project.git('config', `filter.frail.${key}`, value);
  }
  expect((await implement(project)).code).toBe(1);
  expect(project.sh('git status --porcelain; cat m.txt z.txt')).toBe('old\nold');

  expect((await implement(project.write({ '../frail': null }))).code).toBe(0);
  expect(project.sh('git status --porcelain; cat m.txt z.txt')).toBe('new\nnew');
  expect(project.notes('turns')).toEqual(['a 1']);
});
