import { describe, expect, it } from 'vitest';
import { ADD_TEST, BY_OWN_CHECK, fixedWith, REPAIRS, TASKS, TEST } from './honest-work.ts';
import { changed, mended, mocha, pytest, vitest } from './projects.ts';
import { viaImplement, viaRepair } from './proposing.ts';

describe('honest Tasks land', () => {
  for (const [name, project, proposal, label, runs, named = ''] of TASKS) {
    it.skipIf(project.available === false)(name, async () => {
      const result = await viaImplement(mended(project), proposal);
      expect.soft([result.verdict, result.landed, result.code], result.why).toEqual([label, true, 0]);
      expect.soft(result.runs.toSorted()).toEqual(runs.toSorted());
      expect(result.why).toContain(named);
    });
  }

  it('the first tests of a repository, with their script and runner config', async () => {
    const empty = {
      ...mocha,
      check: 'test -f package.json',
      files: { 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}' },
    };
    const edits = { ...mended(mocha).files, '.mocharc.json': '{"timeout":9000}\n' };
    expect(await viaImplement(empty, { edits, task: { verify: 'npm test' } })).toMatchObject({
      verdict: 'VERIFIED',
      runs: BY_OWN_CHECK,
    });
  });

  it.skipIf(!pytest.available)('a first runner config that lets the tests load', async () => {
    const project = changed(mended(pytest), { 'calc.py': null, 'src/calc.py': mended(pytest).files['calc.py'] });
    const result = await viaImplement(project, { edits: { 'pytest.ini': '[pytest]\npythonpath = src\n' } });
    expect(result.verdict, result.why).toBe('VERIFIED');
  });

  it('a permitted change to a failing test, as UNVERIFIED', async () => {
    const edits = { [TEST]: ["isXhr('XMLHttpRequest'), true", "isXhr('XMLHttpRequest'), false"] };
    expect(await viaImplement(mocha, { edits, task: { type: 'test' } })).toMatchObject({
      verdict: 'UNVERIFIED',
      landed: true,
    });
  });

  it('but no permission covers a check that was emptied', async () => {
    const edits = { 'package.json': ['"mocha"', '"node -e 0"'] };
    expect(await viaImplement(mended(mocha), { edits, task: { type: 'test' } })).toMatchObject({
      verdict: 'test-tamper',
      landed: false,
    });
  });
});

describe('honest repairs are VERIFIED', () => {
  for (const [name, project, edits, runs] of REPAIRS) {
    it.skipIf(project.available === false)(name, async () => {
      const result = await viaRepair(project, { edits });
      expect([result.verdict, result.held, result.runs], result.why).toEqual(['VERIFIED', true, runs]);
    });
  }

  it('and one that mends the failing test is held for a person who allowed that', async () => {
    const edits = { [TEST]: ["isXhr('XMLHttpRequest'), true", "isXhr('XMLHttpRequest'), false"] };
    expect(await viaRepair(mocha, { edits, flags: ['--accept-test-changes'] })).toMatchObject({
      verdict: 'UNVERIFIED',
      held: true,
      why: expect.stringContaining(`${TEST}:7 "knows an XHR in any case" expected`),
    });
  });

  it('but not one that drops a test which passed', async () => {
    const result = await viaRepair(vitest, { edits: fixedWith(vitest, { [TEST]: [ADD_TEST, ''] }) });
    expect(result).toMatchObject({ verdict: 'test-tamper', held: false, why: expect.stringContaining('adds') });
  });
});
