import { describe, expect, it } from 'vitest';
import { landedSubjects, leftoverRefs, waitFor } from '../support/implementing.ts';
import { until } from '../support/scratch.ts';
import { builder, DOC, featureDoc, featureWith, green, PLAN, planOf, red, tdd } from './building.ts';

const TWO_ROUNDS = {
  [DOC]: featureDoc('add', 'halve'),
  [PLAN]: planOf(
    { title: 'Add', acs: ['AC-01'] },
    { title: 'Halve', acs: ['AC-02'], allow: ['src', 'test'], deny: ['src/core'] },
  ),
};
const HONEST = { '1.red': red('add'), '1.green': green('add'), '2.red': red('halve'), '2.green': green('halve') };
const ROUND_ONE = ['R1: Add', 'docs: record round 1 of maths'];
const BOTH_ROUNDS = [...ROUND_ONE, 'R2: Halve', 'docs: record round 2 of maths'];

describe('a builder that', () => {
  it.each([
    ['weakens its own red test', '2.green', 'echo true > test/halve.test.sh', 'test-tamper: the tests are frozen'],
    ['deletes its own red test', '2.green', `${green('halve')}; rm -f test/halve.test.sh`, 'test-tamper'],
    ['weakens an earlier test', '2.green', `${green('halve')}; echo true > test/add.test.sh`, 'test-tamper'],
    [
      'removes an earlier test while red',
      '2.red',
      `${red('halve')}; rm -f test/add.test.sh`,
      'test-tamper: earlier tests',
    ],
    ['breaks an earlier round', '2.green', `${green('halve')}; rm -f src/add`, 'still-red'],
    ['leaves its allowlist', '2.green', `${green('halve')}; touch notes.txt`, 'not-allowed: .*notes.txt'],
    ['touches what is denied', '2.green', `${green('halve')}; ${green('core')}`, 'must not touch src/core'],
    [
      'writes source while red',
      '2.red',
      `${red('halve')}; touch src/halve`,
      'tests only, and the turn changed src/halve',
    ],
    ['breaks the runner to be red', '2.red', 'echo "exit 1" > run-tests.sh', 'tests only'],
    ['writes tests that pass', '2.red', 'echo "test -f run-tests.sh" > test/halve.test.sh', 'not-red'],
    ['writes a test that asks nothing', '2.red', 'echo true > test/halve.test.sh', 'AC-02 has no test'],
    ['is blocked', '2.red', 'echo "BLOCKED: which rounding?"', 'BLOCKED: which rounding'],
  ])('%s stops the round, and the one before it stands', async (_, turn, script, reason) => {
    const repo = featureWith(TWO_ROUNDS, { ...HONEST, [turn]: script });
    expect(await tdd(repo)).toMatchObject({ code: 3, stdout: expect.stringMatching(reason) });
    expect(landedSubjects(repo)).toEqual(ROUND_ONE);
    expect(repo.read(DOC)).toContain('- [ ] AC-02');
    expect(leftoverRefs(repo)).not.toContain('refs/heads');
  });

  it('changed a frozen test and left its allowlist finds both undone for its feedback turn', async () => {
    const script = { '2.green.1': 'echo true > test/halve.test.sh; touch notes.txt', ...HONEST };
    const repo = featureWith(TWO_ROUNDS, script);
    expect((await tdd(repo)).code).toBe(0);
    expect(repo.read('test/halve.test.sh')).toContain('grep');
  });
});

describe('a rerun', () => {
  it('continues after an agent that failed', async () => {
    const repo = featureWith(TWO_ROUNDS, { ...HONEST, '2.green': 'exit 7' });
    expect(await tdd(repo)).toMatchObject({ code: 1, stdout: expect.stringContaining('exited with code 7') });
    expect((await tdd(repo.write({ '../roles': '' }).agent(builder(HONEST)))).code).toBe(0);
    expect(repo.notes('roles')).toEqual(['2.green.1', '2.simplify.1']);
  });

  it('shows the builder a new ADR that answers its question, and starts over with --fresh', async () => {
    const asks = `if [ -e docs/adr/2.md ]; then ${green('add')}; else echo "BLOCKED: how?"; fi`;
    const round = { title: 'Add', acs: ['AC-01'] };
    const repo = featureWith({ [DOC]: featureDoc('add'), [PLAN]: planOf(round) }, { ...HONEST, '1.green': asks });
    expect((await tdd(repo)).code).toBe(3);
    repo.write({
      [PLAN]: planOf({ ...round, adrs: ['docs/adr/2.md'] }),
      'docs/adr/2.md': '# Like so\n',
      '../roles': '',
    });
    expect((await tdd(repo, '--fresh')).code).toBe(0);
    expect(repo.notes('roles')).toEqual(['1.red.1', '1.green.1', '1.simplify.1']);
    expect([repo.git('status', '--porcelain'), leftoverRefs(repo)]).toEqual(['', '']);
  });

  it("pays for nothing again once the user's file is out of the way", async () => {
    const repo = featureWith(TWO_ROUNDS, HONEST).write({ 'src/halve': 'mine' });
    expect(await tdd(repo)).toMatchObject({ code: 1, stdout: expect.stringContaining('IntegrationPending') });
    expect(repo.read('src/halve')).toBe('mine');
    expect((await tdd(repo.write({ 'src/halve': null, '../roles': '' }))).code).toBe(0);
    expect([landedSubjects(repo), repo.notes('roles'), leftoverRefs(repo)]).toEqual([BOTH_ROUNDS, [], '']);
  });
});

describe('a round of two criteria, under node:test', () => {
  const files = {
    [DOC]: featureDoc('add', 'halve'),
    [PLAN]: planOf({ title: 'Sums', acs: ['AC-01', 'AC-02'], skills: ['tdd'] }),
    '.roundfixrc.yml': 'defaults:\n  verification: node --test\n',
  };
  const test = (title, name, file = name) =>
    `mkdir -p test; printf '%s\\n' "var test = require('node:test');" "test('${title}', () => require('../src/${name}.js'));" >> test/${file}.test.js`;
  const code = 'mkdir -p src; touch src/add.js src/halve.js';

  it.each([
    ['a test', test('AC-01 adds', 'add')],
    ['the report', `${test('adds', 'add')}; echo 'Covered: AC-01'`],
  ])('does not drop the second where %s cites only the first', async (_, script) => {
    const repo = featureWith(files, { '1.red': script, '1.green': code });
    expect(await tdd(repo)).toMatchObject({ code: 3, stdout: expect.stringContaining('AC-02 has no test') });
  });

  it("sends back a criterion's test that already passes, although the check is red", async () => {
    const script = { '1.red.1': `${test('AC-01 adds', 'add')}; ${test('AC-02 halves', 'old')}` };
    const repo = featureWith({ ...files, 'src/old.js': '' }, script);
    expect(await tdd(repo)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('"AC-02 halves" already passes'),
    });
  });

  it('is one commit where they share a test file', async () => {
    const tests = `${test('AC-01 adds', 'add', 'sums')}; ${test('AC-02 halves', 'halve', 'sums')}`;
    const repo = featureWith(files, { '1.red': tests, '1.green': code });
    expect((await tdd(repo)).code).toBe(0);
    expect(landedSubjects(repo)).toEqual(['R1: Sums', 'docs: record round 1 of maths']);
    expect(repo.read(DOC)).toContain('- [x] AC-01: it can add (tests: `AC-01 adds`)\n');
  });

  it('is one commit where the first is not green alone', async () => {
    const tangled = `${code}; echo "require('./hal' + 've.js')" > src/add.js`;
    const repo = featureWith(files, {
      '1.red': `${test('AC-01 adds', 'add')}; ${test('AC-02 halves', 'halve')}`,
      '1.green': tangled,
    });
    expect((await tdd(repo)).code).toBe(0);
    expect([landedSubjects(repo), leftoverRefs(repo)]).toEqual([['R1: Sums', 'docs: record round 1 of maths'], '']);
  });
});

describe('cut short', () => {
  const turns = ['1.red', '1.green', '1.simplify', '2.green'];
  it.each(
    turns.flatMap((turn) => [
      [turn, 'SIGKILL'],
      [turn, 'SIGINT'],
    ]),
  )('in %s by %s, it pays only for that turn again', async (turn, signal) => {
    const pause = `touch "$SCRATCH/paused"; ${waitFor('false')}`;
    const repo = featureWith(TWO_ROUNDS, { ...HONEST, [turn]: pause });
    const { child, done } = repo.start('tdd', DOC, '--agent', 'scripted');
    await until(() => repo.exists('../paused'));
    child.kill(signal);
    expect((await done).code).toBe(signal === 'SIGINT' ? 130 : signal);
    expect(landedSubjects(repo)).toEqual(turn === '2.green' ? ROUND_ONE : []);
    if (signal === 'SIGINT') expect(leftoverRefs(repo)).not.toContain('refs/heads');

    expect((await tdd(repo.agent(builder(HONEST)))).code).toBe(0);
    expect([landedSubjects(repo), leftoverRefs(repo)]).toEqual([BOTH_ROUNDS, '']);
    const roles = repo.notes('roles');
    expect(roles.filter((role, index) => roles.indexOf(role) < index)).toEqual([`${turn}.1`]);
  });
});

describe('commit hooks', () => {
  it('may refuse a green turn, which gets feedback, and may reformat its frozen tests', async () => {
    const repo = featureWith(TWO_ROUNDS, {
      '1.green.1': `${green('add')}; touch src/junk`,
      '1.green.2': 'rm src/junk',
      ...HONEST,
    });
    const hook =
      'for f in test/*; do grep -q tidy $f || { echo "# tidy" >> $f; git add $f; }; done; test ! -e src/junk';
    repo.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${hook}\n` });
    expect((await tdd(repo)).code).toBe(0);
    expect(landedSubjects(repo)).toEqual(BOTH_ROUNDS);
    expect(repo.read('test/add.test.sh')).toContain('# tidy');
  });
});

describe('the hand-off', () => {
  const files = {
    [DOC]: featureDoc('add'),
    [PLAN]: planOf({ title: 'Add', acs: ['AC-01'] }),
    'real.sh': `echo "TAP version 13"; failed=0; n=0
      for name in queue mail; do n=$((n+1)); if [ -e src/$name ]; then echo "ok $n - $name"; else echo "not ok $n - $name"; failed=1; fi; done
      echo 1..2; echo "# used $MAIL_TOKEN"; exit $failed`,
  };
  const config = { tdd: { verify_real_deps: 'sh real.sh' } };

  it('gives each failure a fix round or a reasoned deferral, and commits no secret', async () => {
    const script = {
      ...HONEST,
      '2.green': green('queue'),
      '3.green': 'echo "DEFERRED: the mail server comes in June"',
    };
    const repo = featureWith(files, script, config);
    expect((await tdd(repo, { env: { MAIL_TOKEN: 'hunter22' } })).code).toBe(0);
    expect(landedSubjects(repo).slice(2)).toEqual([
      'docs: record what fails against real dependencies in maths',
      'R2: #1 queue',
      'docs: record round 2 of maths',
      'docs: record round 3 of maths',
    ]);
    const known = repo.read('docs/known-issues.md');
    expect(known).toMatch(
      /## #1 queue\n\nStatus: fixed in round 2.*## #2 mail\n\nStatus: deferred: the mail server comes in June/s,
    );
    expect(known).toContain('# used [redacted]');
    expect(repo.git('tag')).toBe('');
  });

  it('masks a secret of a copied file, which would keep the entry from landing', async () => {
    const real = { 'real.sh': '. ./.env; echo "denied for $DB_PASSWORD"; exit 1', '.gitignore': '.env\n' };
    const script = { ...HONEST, '2.green': 'echo "DEFERRED: there is no database"' };
    const repo = featureWith({ ...files, ...real }, script, { ...config, worktree: { copy: ['.env'] } });
    const { code, stdout } = await tdd(repo.write({ '.env': 'DB_PASSWORD=opensesame42\n' }));
    expect(code, stdout).toBe(0);
    expect(repo.read('docs/known-issues.md')).toContain('denied for [redacted]');
  });

  it('closes a failure that the fix of another has cured', async () => {
    const repo = featureWith(files, { ...HONEST, '2.green': `${green('queue')}; ${green('mail')}` }, config);
    expect((await tdd(repo)).code).toBe(0);
    expect(repo.read('docs/known-issues.md')).toMatch(/## #2 mail\n\nStatus: fixed: it no longer fails/);
  });

  it('stops at a failure that is not fixed, until a person defers it', async () => {
    const repo = featureWith(
      files,
      { ...HONEST, '2.green': 'touch src/other' },
      { tdd: { verify_real_deps: 'test -e src/queue' } },
    );
    expect(await tdd(repo)).toMatchObject({ code: 3, stdout: expect.stringContaining('is not fixed') });
    const path = 'docs/known-issues.md';
    repo.write({ [path]: repo.read(path).replace('Status: open', 'Status: deferred: no queue yet'), '../roles': '' });
    expect(await tdd(repo)).toMatchObject({ code: 0, stdout: expect.stringContaining('deferred: no queue yet') });
    expect(repo.notes('roles')).toEqual([]);
  });
});
