import { describe, expect, it } from 'vitest';
import { implement, landedSubjects, leftoverRefs, projectWith } from '../support/implementing.ts';
import { APPROVES, branchWith, declare, READS_THE_SUM } from './reviewing.ts';

const fix = (repo, ...args) => repo.roundfix('review', '--fix', '--agent', 'fixer', '--reviewers', 'a', ...args);

describe('review --fix', () => {
  it('fixes through the gate, and tells the reviewer what changed behind the same prefix', async () => {
    const repo = branchWith({
      a: READS_THE_SUM,
      fixer: `echo right > sum.txt; if [ $ROUNDFIX_ATTEMPT = 1 ]; then touch broken; else rm broken; fi
        echo "Carried the one." >> "$ROUNDFIX_FILES"`,
    });
    const { code, stdout } = await fix(repo);
    expect(stdout.replace(/as \w{12}/, 'as <commit>')).toMatchInlineSnapshot(`
      "Round 1
        a: not approved
        F1 [high] sum.txt:1 the sum is wrong (a)
        fix landed as <commit>: GREEN: the checks pass, but none of them failed without the change
      Round 2
        a: approved
      APPROVED by 1 reviewer(s).
      "
    `);
    expect(code).toBe(0);
    expect(repo.notes('asked')).toEqual([
      'a review round-1',
      'fixer fix round-1',
      'fixer fix round-1',
      'a review round-2',
    ]);
    expect([repo.read('sum.txt'), leftoverRefs(repo), repo.git('status', '--porcelain')]).toEqual(['right\n', '', '']);

    const [first, second] = [1, 2].map((round) => repo.read(`../a-round-${round}`));
    const prefix = first.slice(0, first.indexOf('## The change'));
    expect(prefix).toContain('Your focus');
    expect(second.slice(0, prefix.length)).toBe(prefix);
    expect(second).toMatch(/F1 \[high\] sum.txt:1 the sum is wrong\n.*Changed: sum.txt.*Carried the one/);
  });

  it('stops after three rounds with what is still open', async () => {
    const repo = branchWith({ a: READS_THE_SUM, fixer: 'echo more >> sum.txt' });
    const { code, stdout } = await fix(repo);
    expect(stdout).toMatch(/Round 3\n.*\n {2}F1 .* the sum is wrong \(a\)\nMaxRoundsReached: 1 finding/);
    expect(code).toBe(3);
    expect(repo.notes('asked').filter((line) => line.startsWith('a '))).toHaveLength(3);
    expect(landedSubjects(repo)).toHaveLength(3);

    declare(repo, 'fixer', 'echo right > sum.txt');
    expect((await fix(repo)).code).toBe(0);
  });

  it('lands nothing of a fix that stays red, and will not build on uncommitted edits', async () => {
    const repo = branchWith({ a: READS_THE_SUM, fixer: 'touch broken' });
    expect(await fix(repo)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/fix failed: still-red.*kept at refs/),
    });
    expect(landedSubjects(repo)).toEqual(['Add the sum']);
    repo.write({ 'sum.txt': 'mine' });
    expect(await fix(repo)).toMatchObject({ code: 2, stderr: expect.stringContaining('uncommitted changes: sum.txt') });
  });
});

describe('cycle', () => {
  it('implements on a new branch, then reviews and fixes, and does none of it twice', async () => {
    const repo = branchWith({
      a: READS_THE_SUM,
      builder: 'if [ $ROUNDFIX_ROLE = implement ]; then echo wrong; else echo right; fi > sum.txt',
    });
    repo.git('switch', '-q', 'main');
    const args = ['cycle', 'Add a sum', '--agent', 'builder', '--reviewers', 'a'];
    expect((await repo.roundfix(...args)).code).toBe(0);
    expect(repo.git('branch', '--show-current')).toBe('feat/add-a-sum');
    expect(landedSubjects(repo)).toEqual(['feat: add a sum', 'fix: address the findings of review round 1']);
    expect(repo.read('../a-round-1')).toContain('Add a sum');

    expect((await repo.roundfix(...args)).code).toBe(0);
    expect(repo.notes('asked')).toHaveLength(4);
  });
});

describe('implement --review', () => {
  it("reviews the Spec's work, and holds a fix to its Tasks' Verification", async () => {
    const agent = `case $ROUNDFIX_ROLE.$ROUNDFIX_ATTEMPT in
      implement.*) touch task_01.txt; echo wrong > sum.txt ;;
      fix.1) rm task_01.txt; echo right > sum.txt ;;
      fix.2) touch task_01.txt ;;
    esac`;
    const repo = projectWith({ task_01: {} }, { agent });
    declare(repo, 'a', READS_THE_SUM);
    const args = ['implement', '--spec', 'demo', '--agent', 'scripted', '--review', '--json', '--reviewers'];
    expect((await repo.roundfix(...args, 'nobody')).code).toBe(2);
    const { code, stdout } = await repo.roundfix(...args, 'a');
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { spec: 'demo', review: { outcome: 'Clean' } }]);
    expect(repo.notes('turns')).toEqual(['task_01 1', 'round-1 1', 'round-1 2']);
    expect(repo.read('../a-round-1')).toContain('the Spec in `specs/demo/`');
  });

  it('follows a branch that was renamed during the Tasks', async () => {
    const agent = 'touch task_01.txt; git -C "$SCRATCH/project" branch -m better-name';
    const repo = projectWith({ task_01: {} }, { agent });
    declare(repo, 'a', APPROVES);
    expect((await implement(repo, '--review', '--reviewers', 'a')).code).toBe(0);
    expect(repo.git('branch', '--format=%(refname:short)')).toBe('better-name\nmain');
  });
});
