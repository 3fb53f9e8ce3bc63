import { expect, test } from 'vitest';
import { bodySection, finding } from '../support/github/bot-comments.ts';
import { FAULTS } from '../support/github/faults.ts';
import { reviewedProject } from '../support/github/reviewed-project.ts';

test('each finding gets its own outcome once, and a failed fix holds back no other', async () => {
  const { project, github, pull, run, pushedFiles } = await reviewedProject({ config: { resolve: { batch_size: 3 } } });
  const titles = ['Fix a.', 'Wrong guess.', 'Earlier fix.', 'Break it.', 'Fix b.', 'Question.'];
  const [fixed, declined, earlier, broken, beside, question] = titles.map((title) => pull.thread(finding(title)));
  await run('fetch');
  pull.review(bodySection('🟡 Minor comments', ['Fix c.']));
  github.fail(/POST .*replies/, FAULTS.storedThenBadGateway);

  const { code, stdout, stderr } = await run('resolve');
  expect(code).toBe(1);
  expect(stdout.split('\n').filter((line) => !line.startsWith('  note'))).toEqual([
    'issue 001 resolved — Fix a.',
    'issue 002 invalid — Wrong guess. — reason: Wrong needs no change',
    'issue 003 invalid — Earlier fix. — reason: Earlier needs no change',
    expect.stringMatching(/^issue 004 failed — Break it\. — reason: .*test ! -e broken/),
    'issue 005 resolved — Fix b.',
    'issue 006 invalid — Question. — reason: Question needs no change',
    'issue 007 resolved — Fix c.',
    'This Run (Unresolved after 1 Round(s)): 3 resolved, 3 invalid, 5 duplicated, 1 failed, 0 unresolved.',
    'Pull Request cumulative: 3 resolved, 3 invalid, 5 duplicated, 1 failed, 0 unresolved.',
    '',
  ]);
  expect(project.notes('turns')).toEqual(
    ['001 1', '002 1', '002 2', '003 1', '004 1', '005 1'].map((turn) => `batch-${turn}`),
  );
  expect(project.read('../prompt-batch-004-1')).toContain('earlier.patch');
  expect(stderr).toContain('] batch-004: completed');
  expect(stderr).not.toMatch(/batch-\w{8}:/);
  expect(pushedFiles()).toEqual(['a.txt', 'b.txt', 'c.txt']);
  expect(github.git('log', '-3', '--format=%s', 'feature').split('\n')).toEqual(
    ['005', '004', '001'].map((batch) => `fix: resolve Roundfix batch ${batch}`),
  );
  expect(project.read('.roundfix/reviews/pr-1/round-001/issue_001.md')).toMatch(
    /status: duplicated\n.*duplicate_of: \S+round-002\/issue_001\.md/s,
  );
  expect(project.git('status', '--porcelain', '--branch')).toBe('## main...origin/main');

  const writes = github.count(/POST|Resolve/);
  expect((await run('resolve')).code).toBe(1);
  expect(github.count(/POST|Resolve/)).toBe(writes);
  expect(pull.ownComments(fixed)).toEqual([
    expect.stringContaining(`Fixed in ${github.git('rev-parse', 'feature~2')}`),
  ]);
  expect(pull.ownComments(declined)).toEqual([expect.stringContaining('No change was made: Wrong needs no change')]);
  expect(pull.ownComments(earlier)).toEqual([expect.stringContaining('Earlier needs no change')]);
  expect(pull.ownComments(broken)).toEqual([expect.stringContaining('it stays open')]);
  expect(pull.ownComments()).toEqual([expect.stringMatching(/Fix c\..*\n {2}Fixed in/)]);
  expect(pull.threads.filter(({ isResolved }) => isResolved)).toEqual([fixed, declined, earlier, beside, question]);
});

test('a fix that could not be pushed is claimed nowhere, and the next Run pushes it without the agent', async () => {
  const { project, github, pull, run, pushedFiles } = await reviewedProject();
  const thread = pull.thread(finding('Fix a.'));
  github.refusePushes();
  const refused = await run('resolve');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('pushes are closed') });
  expect(refused.stdout).toContain('issue 001 valid — Fix a.');
  expect(github.count(/POST|Resolve/)).toBe(0);
  const kept = project.git('for-each-ref', '--format=%(objectname)', 'refs/heads/roundfix');

  github.refusePushes(false);
  expect((await run('resolve')).code).toBe(0);
  expect([github.tip('feature'), pushedFiles(), thread.isResolved]).toEqual([kept, ['a.txt'], true]);
  expect(project.notes('turns')).toEqual(['batch-001 1']);
  expect(project.git('for-each-ref', 'refs/roundfix', 'refs/heads/roundfix')).toBe('');
});

test('a token that may reply but not resolve is named, and a rerun resolves without replying again', async () => {
  const { project, github, pull, run } = await reviewedProject();
  const thread = pull.thread(finding('Fix a.'));
  github.denied.add('contents:write');
  const { code, stdout, stderr } = await run('resolve');
  expect([code, thread.isResolved]).toEqual([1, false]);
  expect(stdout).toContain('issue 001 resolved');
  expect(stderr).toContain('Contents: write');

  project.write({ '.roundfix': null });
  await run('resolve');
  expect(pull.ownComments()).toEqual([expect.stringContaining('could not mark them as done')]);

  github.denied.clear();
  project.write({ '.roundfix': null });
  expect((await run('resolve')).code).toBe(0);
  expect([pull.ownComments(thread).length, thread.isResolved, project.notes('turns').length]).toEqual([1, true, 1]);
});

test('a .coderabbit.yaml that cannot be read holds nothing up', async () => {
  const { pull, run, pushedFiles } = await reviewedProject({ branch: { '.coderabbit.yaml': 'reviews: [' } });
  pull.thread(finding('Fix a.'));
  await run('fetch');
  expect([(await run('resolve')).code, pushedFiles()]).toEqual([0, expect.arrayContaining(['a.txt'])]);
});
