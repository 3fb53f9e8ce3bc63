import { describe, expect, test } from 'vitest';
import { implement, projectWith } from '../support/implementing.ts';
import { specFiles } from '../support/spec-files.ts';

const CHECK = 'echo run >> "$SCRATCH/checks"; test ! -e "$SCRATCH/down"';

function twoSpecs() {
  const files = { ...specFiles({ b: {} }, { slug: 'next' }), '.gitignore': 'node_modules\n', 'package.json': '{}' };
  const project = projectWith({ a: {} }, { config: { defaults: { verification: CHECK } }, files });
  return project.write({ 'node_modules/left/index.js': '1' });
}

/** Runs the second Spec, and counts its runs of the check. */
async function next(project) {
  project.write({ '../checks': '' });
  const result = await project.roundfix('implement', '--spec', 'next', '--agent', 'scripted');
  return { ...result, runs: project.notes('checks').length };
}

describe('the check on entry', () => {
  test('is not run on a tree that an earlier Run saw green', async () => {
    const project = twoSpecs();
    await implement(project);
    expect(await next(project)).toMatchObject({ code: 0, runs: 1 });
  });

  test('is run again once the dependencies have changed', async () => {
    const project = twoSpecs();
    await implement(project);
    expect(await next(project.write({ 'node_modules/left/index.js': '2' }))).toMatchObject({ code: 0, runs: 2 });
  });

  test('is run after all before a red is held against an agent', async () => {
    const project = twoSpecs();
    await implement(project);
    const { code, stderr } = await next(project.write({ '../down': '' }));
    expect([code, stderr]).toEqual([1, expect.stringContaining('though an earlier Run saw it pass')]);
    expect((await next(project.write({ '../down': null }))).code).toBe(0);
    expect(project.notes('turns')).toEqual(['a 1', 'b 1']);
  });

  test('takes one more sample of a red that was just refused, and not two', async () => {
    const project = twoSpecs().write({ '../down': '' });
    expect((await implement(project)).code).toBe(2);
    project.agent('cp "$SCRATCH/checks" "$SCRATCH/before"; touch a.txt');
    await implement(project, '--allow-red');
    expect(project.notes('before')).toHaveLength(3);
  });
});
