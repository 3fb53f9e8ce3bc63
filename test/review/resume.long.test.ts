import { describe, expect, it } from 'vitest';
import { landedSubjects, leftoverRefs, waitFor } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';
import { APPROVES, branchWith, READS_THE_SUM } from './reviewing.ts';

/** Hangs the first time that it gets to `turn`, once `ready` holds. */
const pauseAt = (turn, ready = 'true') => `
  if [ $ROUNDFIX_ROLE.$ROUNDFIX_WORK_ITEM = ${turn} ] && [ ! -e "$SCRATCH/paused" ]; then
    ${waitFor(ready)}; touch "$SCRATCH/paused"; sleep 100
  fi`;

async function killAndRerun(repo, args) {
  const { child, done } = repo.start(...args);
  await until(() => repo.exists('../paused'));
  child.kill('SIGKILL');
  await done;
  return repo.roundfix(...args);
}

describe('after kill -9', () => {
  it('review asks only the reviewer who had not finished', async () => {
    const quickIsDone = 'grep -qs "item-settled" "$SCRATCH"/project/.roundfix/runs/*/journal.jsonl';
    const repo = branchWith({ quick: APPROVES, slow: `${pauseAt('review.round-1', quickIsDone)}\n${APPROVES}` });
    expect((await killAndRerun(repo, ['review', '--reviewers', 'quick,slow'])).code).toBe(0);
    expect(repo.notes('asked').sort()).toEqual(['quick review round-1', 'slow review round-1', 'slow review round-1']);
    expect(leftoverRefs(repo)).toBe('');
  });

  it.each(['implement.round-0', 'review.round-1', 'fix.round-1', 'review.round-2'])(
    'cycle repeats only %s',
    async (turn) => {
      const repo = branchWith({
        a: `${pauseAt(turn)}\n${READS_THE_SUM}`,
        builder: `${pauseAt(turn)}\nif [ $ROUNDFIX_ROLE = fix ]; then echo right > sum.txt; else touch feature; fi`,
      });
      const { code } = await killAndRerun(repo, ['cycle', 'Add a feature', '--agent', 'builder', '--reviewers', 'a']);
      expect([code, leftoverRefs(repo)]).toEqual([0, '']);
      expect(landedSubjects(repo).slice(1)).toEqual([
        'feat: add a feature',
        'fix: address the findings of review round 1',
      ]);
      const turns = repo.notes('asked').map((line) => line.split(' ').slice(1).join('.'));
      expect(turns.filter((one, index) => turns.indexOf(one) < index)).toEqual([turn]);
      expect(repo.read('../a-round-2')).toContain('Changed: sum.txt');
    },
  );

  it('the rounds before it still count', async () => {
    const repo = branchWith({ a: READS_THE_SUM, fixer: `${pauseAt('fix.round-2')}\necho more >> sum.txt` });
    expect((await killAndRerun(repo, ['review', '--fix', '--agent', 'fixer', '--reviewers', 'a'])).code).toBe(3);
    expect(repo.notes('asked').filter((line) => line.startsWith('a '))).toHaveLength(3);
  });
});

it('a detached review goes on, and leaves its verdict for the next', async () => {
  const repo = branchWith({ a: `${waitFor('[ -e "$SCRATCH/go" ]')}; ${READS_THE_SUM}` });
  const { runId } = JSON.parse((await repo.roundfix('review', '--detach', '--json')).stdout);
  repo.write({ '../go': '' });
  await until(() => repo.read(`.roundfix/runs/${runId}/console.log`).includes('"outcome":"findings"'));
  expect(await repo.roundfix('review')).toMatchObject({ code: 1, stdout: expect.stringContaining('(reused)') });
});
