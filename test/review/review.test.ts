import { describe, expect, it } from 'vitest';
import { leftoverRefs, waitFor } from '../support/implementing.ts';
import { APPROVES, branchWith, declare, READS_THE_SUM } from './reviewing.ts';

const ROUND = '.roundfix/reviews/branch-feat-sum-616bcd/round-001';

describe('review', () => {
  it('asks everyone at once about uncommitted work too, and throws their edits away', async () => {
    const meet = (own, other) => `touch "$SCRATCH/${own}"; ${waitFor(`[ -e "$SCRATCH/${other}" ]`)}`;
    const repo = branchWith({
      vandal: `echo right > sum.txt; git commit -qam mine; ${meet('x', 'y')}; echo "- [note] draft.txt:1 $(cat draft.txt)"; ${APPROVES}`,
      careful: `${meet('y', 'x')}; ${READS_THE_SUM}`,
    }).write({ 'draft.txt': 'unfinished' });

    const { code, stdout } = await repo.roundfix('review', '--reviewers', 'vandal,careful');
    expect(stdout.replace(repo.dir, '')).toMatchInlineSnapshot(`
      "vandal: approved
      careful: not approved
      F1 [high] sum.txt:1 the sum is wrong (careful)
      F2 [note] draft.txt:1 unfinished (vandal)
      NOT APPROVED: 1 open finding(s), stored in /.roundfix/reviews/branch-feat-sum-616bcd/round-001
      "
    `);
    expect(code).toBe(1);
    expect(repo.git('status', '--porcelain')).toBe('?? draft.txt');
    expect(leftoverRefs(repo)).toBe('');
    expect(repo.read(`${ROUND}/issue_001.md`)).toMatch(/file: sum.txt\nline: 1\nseverity: major\nauthor: careful/);
    expect(repo.read('../vandal-round-1')).toContain('Quality.');
    expect(repo.read('../careful-round-1')).toContain('Bugs and security.');
  });

  it('reuses a verdict only for the same base, tree and reviewer', async () => {
    const repo = branchWith({ a: APPROVES, b: APPROVES }).commit('More', { 'more.txt': '' });
    const asked = async (...args) => {
      repo.write({ '../asked': '' });
      expect((await repo.roundfix('review', ...args)).code).toBe(0);
      return repo.notes('asked').map((line) => line.split(' ')[0]);
    };
    expect(await asked('--agent', 'a')).toEqual(['a']);
    expect(await asked('--reviewers', 'a,b')).toEqual(['b']);
    expect(await asked('--reviewers', 'a', '--base', 'HEAD~1')).toEqual(['a']);
    repo.write({ 'more.txt': 'edited' });
    expect(await asked('--reviewers', 'a')).toEqual(['a']);
  });

  it('has no verdict from a reviewer that quotes it, fails or falls silent', async () => {
    const repo = branchWith(
      {
        sure: APPROVES,
        coy: 'echo "I cannot say APPROVED"',
        parrot: 'cat "$SCRATCH/parrot-round-1"',
        crashes: `${APPROVES}; exit 1`,
        hangs: `${APPROVES}; sleep 100`,
      },
      { '.roundfixrc.yml': 'agent:\n  idle_timeout: 1s\n' },
    );
    const { code, stdout } = await repo.roundfix('review', '--reviewers', 'coy,parrot,crashes,hangs', '--json');
    expect(JSON.parse(stdout)).toMatchObject({ outcome: 'blocked', reviewers: Array(4).fill({ verdict: 'none' }) });
    expect(code).toBe(2);

    repo.write({ '.roundfixrc.yml': '' });
    expect((await repo.roundfix('review', '--reviewers', 'sure,coy')).code).toBe(2);
    declare(repo, 'coy', APPROVES);
    expect(await repo.roundfix('review', '--reviewers', 'sure,coy')).toMatchObject({
      code: 0,
      stdout: 'sure: approved (reused)\ncoy: approved\nAPPROVED by 2 reviewer(s).\n',
    });
  });

  it('merges findings on one line, however each reviewer spells the path', async () => {
    const repo = branchWith({
      a: 'echo "- [low] $PWD/sum.txt:1 odd"; echo NOT APPROVED',
      b: 'echo "1. **High**: Look at sum.txt:1, which is wrong"; echo "**Verdict:** Not approved"',
    });
    const { code, stdout } = await repo.roundfix('review', '--reviewers', 'a,b', '--json');
    expect(JSON.parse(stdout)).toMatchObject({
      baseTipCommit: repo.git('rev-parse', 'main'),
      findingItems: [{ id: 'F1', severity: 'high', file: 'sum.txt', line: 1, reviewers: ['a', 'b'] }],
    });
    expect(code).toBe(1);
  });

  it('refuses what it cannot review', async () => {
    const repo = branchWith({ a: APPROVES });
    for (const [args, message] of [
      [['--base', 'HEAD'], 'nothing to review'],
      [['--base', 'nowhere'], '"nowhere" was not found'],
      [['--reviewers', 'a,nobody'], 'unknown agent "nobody"'],
    ]) {
      expect(await repo.roundfix('review', ...args)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining(message),
      });
    }
    expect(repo.exists('.roundfix')).toBe(false);
  });
});

describe('review dispose', () => {
  it('records a dismissal, which holds for that tree alone, and a fix', async () => {
    const repo = branchWith({ a: READS_THE_SUM });
    const refusal = (text) => ({
      code: 2,
      stderr: expect.stringMatching(`^roundfix: review dispose refused: .*${text}`),
    });
    const dispose = (...args) => repo.roundfix('review', 'dispose', ...args);
    await repo.roundfix('review');
    expect(await dispose('F1', '--dismiss')).toMatchObject(refusal('--evidence'));
    expect(await dispose('F2', '--fixed-by', 'HEAD')).toMatchObject(refusal('no finding F2'));
    expect(await dispose('F1', '--fixed-by', 'HEAD')).toMatchObject(refusal('what was reviewed'));

    const dismissed = await dispose('F1', '--dismiss', '--evidence', 'it is: meant to be');
    expect(JSON.parse(dismissed.stdout)).toMatchObject({ finding: 'F1', disposition: 'dismissed' });
    expect(repo.read(`${ROUND}/issue_001.md`)).toContain('status: invalid');
    const again = await repo.roundfix('review', '--json');
    expect([again.code, JSON.parse(again.stdout)]).toMatchObject([0, { outcome: 'findings-dismissed', reused: true }]);

    repo.commit('More', { 'more.txt': '' });
    expect((await repo.roundfix('review')).code).toBe(1);
    repo.commit('Fix', { 'sum.txt': 'right\n' });
    expect(JSON.parse((await dispose('F1', '--fixed-by', 'HEAD')).stdout).fixedBy).toBe(repo.git('rev-parse', 'HEAD'));
  });
});

it('takes the base from init.defaultBranch where no branch has a usual name', async () => {
  const repo = branchWith({ a: READS_THE_SUM });
  repo.sh('git branch -m main develop; git config init.defaultBranch develop');
  expect(await repo.roundfix('review')).toMatchObject({ code: 1, stdout: expect.stringContaining('the sum is wrong') });
});
