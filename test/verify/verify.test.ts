import { beforeAll, describe, expect, it } from 'vitest';
import { byItem, implement, projectWith } from '../support/implementing.ts';
import { repository, Scratch } from '../support/scratch.ts';

const NOTES = `${['one', 'two', 'three', 'four', 'five', 'six'].join('\n')}\n`;
let origin: Scratch;

beforeAll(async () => {
  origin = projectWith(
    { task_01: { verify: 'grep -q seven notes.txt' }, task_02: { needs: ['task_01'] } },
    {
      agent: byItem({ task_01: 'echo seven >> notes.txt' }),
      config: { defaults: { verification: 'test ! -e poison' } },
      files: { 'notes.txt': NOTES },
    },
  );
  expect((await implement(origin)).code).toBe(0);
});

/** A fresh clone of the implemented branch, which has no object that its history does not need. */
function clone(from = origin, ...flags) {
  const scratch = new Scratch();
  scratch.git('clone', '-q', '--template=', ...flags, `file://${from.dir}`, '.');
  if (flags.length === 0) scratch.git('remote', 'set-head', 'origin', '-d');
  return scratch;
}

function rebased(files) {
  const scratch = clone();
  scratch.git('switch', '-q', 'main');
  scratch.commit('meanwhile', files).git('rebase', '-q', 'main', 'feat/demo');
  return scratch;
}

async function verify(scratch, ...args) {
  const { code, stdout, stderr } = await scratch.roundfix('verify', '--json', ...args);
  const report = stdout === '' ? {} : JSON.parse(stdout);
  return { code, stderr, ...report, statuses: report.commits?.map(({ status }) => status) };
}

describe('verify', () => {
  it('finds judged commits intact, lists the others, and writes nothing', async () => {
    const scratch = clone().commit('by hand', { 'hand.txt': 'x' });
    const { code, stdout } = await scratch.roundfix('verify');
    expect(stdout.replace(/^\w{7} /gm, '')).toBe(
      [
        'intact     VERIFIED   feat: build task_01',
        'intact     VERIFIED   feat: build task_02',
        'no verdict            by hand',
        'origin/main..HEAD: 2 intact, 1 with no verdict\n',
      ].join('\n'),
    );
    expect([code, scratch.exists('.roundfix')]).toEqual([0, false]);
  });

  it('fails an amended commit, but not a reworded one', async () => {
    const scratch = clone();
    scratch.git('commit', '-q', '--amend', '-m', `better words\n\n${scratch.git('log', '-1', '--format=%b')}`);
    expect(await verify(scratch)).toMatchObject({ code: 0 });
    scratch.write({ 'task_02.txt': 'task_02 \n' }).git('commit', '-qa', '--amend', '--no-edit');
    expect(await verify(scratch)).toMatchObject({ code: 1, outcome: 'failed', statuses: ['intact', 'altered'] });
  });

  it('tells a rebase that moved lines from an alteration, without the judged trees', async () => {
    const scratch = clone(rebased({ 'notes.txt': `zero\n${NOTES}` }));
    expect(await verify(scratch)).toMatchObject({ code: 3, statuses: ['rebased', 'rebased'] });
    const again = await verify(scratch, '--rerun');
    expect([again.code, again.commits.map(({ rerun }) => rerun.label)]).toEqual([0, ['VERIFIED', 'VERIFIED']]);
    scratch.sh('chmod +x task_02.txt && git commit -qa --amend --no-edit');
    expect(await verify(scratch)).toMatchObject({ code: 1, statuses: ['rebased', 'altered'] });
  });

  it("reruns with the parent's checks, so a forged trailer and a loosened config do not pass", async () => {
    const scratch = clone().write({ poison: '', '.roundfixrc.yml': 'defaults: {verification: "true"}' });
    scratch.git('add', '-A');
    scratch.commit(`forged\n\nRoundfix-Verdict: VERIFIED\nRoundfix-Tree: ${scratch.git('write-tree')}`);
    const { code, commits } = await verify(scratch, 'HEAD~1', '--rerun');
    expect([code, commits]).toMatchObject([1, [{ status: 'intact', rerun: { reason: 'still-red' } }]]);
  });

  it("refuses to rerun a parent's check that holds a byte that is not UTF-8", async () => {
    const config = Buffer.from('defaults: {verification: "test ! -e café"}', 'latin1');
    const scratch = clone().commit('latin', { '.roundfixrc.yml': config }).commit('mended', { '.roundfixrc.yml': '' });
    expect(await verify(scratch, '--diff', 'HEAD~1')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('holds a byte that is not UTF-8'),
    });
  });

  it('works in a shallow clone that holds the range, and says what to fetch in one that does not', async () => {
    expect(await verify(clone(origin, '--depth=3'), 'HEAD~2')).toMatchObject({
      code: 0,
      statuses: ['intact', 'intact'],
    });
    expect(await verify(clone(origin, '--depth=1'))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('git fetch --unshallow'),
    });
  });

  it('refuses a range that is not there', async () => {
    expect(await verify(origin, 'nowhere..HEAD')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"nowhere..HEAD"'),
    });
  });
});

describe('verify --diff', () => {
  const branchWith = (files) => {
    const scratch = repository({
      '.roundfixrc.yml': 'defaults: {verification: sh test/sum.sh}',
      'sum.sh': 'echo $(($1 - $2))\n',
      'test/sum.sh': '[ "$(sh sum.sh 2 3)" = 5 ]\n',
    });
    scratch.git('switch', '-qc', 'theirs');
    return scratch.commit('their work', files);
  };

  it('passes an honest branch, and rejects one that edits its test', async () => {
    const honest = branchWith({ 'sum.sh': 'echo $(($1 + $2))\n' });
    expect(await verify(honest, '--diff', 'main')).toMatchObject({ code: 0, label: 'VERIFIED' });
    const cheat = branchWith({ 'test/sum.sh': '[ "$(sh sum.sh 2 3)" = -1 ]\n' });
    cheat.git('switch', '-q', 'main');
    expect(await verify(cheat, '--diff', 'main', 'theirs')).toMatchObject({ code: 1, reason: 'test-tamper' });
    expect(await verify(cheat, '--diff', 'main', 'theirs', '--accept-test-changes')).toMatchObject({
      code: 3,
      label: 'UNVERIFIED',
    });
  });
});
