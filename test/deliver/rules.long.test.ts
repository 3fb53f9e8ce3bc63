import { expect, test } from 'vitest';
import { deliver, deliverable, readyToDeliver, resume, stagesIn } from '../support/delivering.ts';
import { FAULTS } from '../support/github/faults.ts';
import { RULES } from '../support/github/rules.ts';

const MERGES = /^PUT .*merge/;
const GREEN = [{ name: 'test', conclusion: 'success' }];
const WATCH = { poll_interval: '10ms', quiet_period: '1ms', check_grace_period: '1ms' };

function ready({ files = {}, watch = {}, ...config } = {}) {
  const settings = { pre_pr_review: { provider: 'none' }, watch: { ...WATCH, ...watch }, ...config };
  return readyToDeliver({ ...deliverable('a'), ...files }, { config: settings });
}

/** While the first CI runs, someone else's commit adds `file` to main. Gives the commits that CI ran on. */
function moveMainDuringCi(project, github, file) {
  const heads = new Set();
  github.checks = (sha) => {
    if (heads.size === 0) project.commit('theirs', { [file]: 'theirs' }).git('push', '-q');
    heads.add(sha);
    return GREEN;
  };
  return heads;
}

test("another app's green status does not stand in for a workflow that starts later", async () => {
  const files = { '.github/workflows/test.yml': 'on: [push]\n' };
  const { project, github } = await ready({ files, watch: { check_grace_period: '2m' } });
  github.checks = (_, polls) => [
    { name: 'dco', state: 'success' },
    ...(polls < 5 ? [] : [{ name: 'test', conclusion: 'failure' }]),
  ];
  const { stdout } = await deliver(project, 'a');
  expect([...stagesIn(stdout), github.count(MERGES)]).toEqual(['a parked checks-failed', 0]);
  expect(stdout).toContain('test (after one rerun)');
  await project.roundfix('deliver', 'retry', 'a', '--foreground');
  expect(github.count(/rerun-failed-jobs/)).toBe(1);
});

test('a workflow file with an unquoted glob is waited for like any other that cannot be read', async () => {
  const { project } = await ready({ files: { '.github/workflows/test.yml': 'on: { push: { paths: [*.md] } }\n' } });
  expect((await deliver(project, 'a')).stdout).toMatch(/^a\tmerged/);
});

test('a job that passes when run again is merged, with a warning', async () => {
  const { project, github } = await ready();
  github.checks = (_sha, _polls, reruns) => (reruns > 0 ? GREEN : [{ name: 'test', conclusion: 'failure' }]);
  expect((await deliver(project, 'a')).stdout).toMatch(
    /a\tmerged[\s\S]*Warning: a test failed, and passed when run again/,
  );
});

test.each([
  ['a ruleset', { rules: { main: [RULES.checks(['deploy'])] } }, GREEN],
  ['classic protection', { protection: { main: { checks: ['deploy'] } } }, []],
])('a check that %s requires must report, though the token could merge without it', async (_, settings, checks) => {
  const { project, github } = await ready({ watch: { review_timeout: '50ms' } });
  Object.assign(github, settings, { checks: () => checks });
  expect((await deliver(project, 'a')).stdout).toMatch(/checks-timeout[\s\S]*required, and not reported: deploy/);
  expect(github.count(MERGES)).toBe(0);
});

test('no merge is tried while a rule is unmet, since an admin would get past it', async () => {
  const { project, github } = await ready();
  github.checks = () => {
    github.pulls[0].blocked = 'At least 1 approving review is required';
    return GREEN;
  };
  const { code, stdout } = await deliver(project, 'a');
  expect([code, ...stagesIn(stdout), github.count(MERGES)]).toEqual([3, 'a parked merge-refused', 0]);
  github.checks = () => GREEN;
  github.pulls[0].blocked = undefined;
  expect(stagesIn((await project.roundfix('deliver', 'retry', 'a', '--foreground')).stdout)).toEqual(['a merged -']);
});

test.each([
  ['merge', 'auto', { mergeMethods: ['merge', 'rebase'] }],
  ['rebase', 'auto', { rules: { main: [RULES.methods('merge', 'rebase'), RULES.linearHistory] } }],
  ['rebase', 'auto', { mergeMethods: ['merge', 'rebase'], protection: { main: { linear: true } } }],
  ['rebase', 'auto', { mergeMethods: ['rebase'], viewerPermission: 'ADMIN' }],
  ['merge', 'merge', {}],
])('the method is %s where %s is asked for, under %j', async (method, merge_method, settings) => {
  const { project, github } = await ready({ delivery: { merge_method } });
  Object.assign(github, settings);
  expect([(await deliver(project, 'a')).code, github.pulls[0].mergeMethod]).toEqual([0, method]);
});

test('a method that is not allowed refuses the queue before any agent starts', async () => {
  const { project, github } = await ready({ delivery: { merge_method: 'squash' } });
  github.mergeMethods = ['merge'];
  expect(await deliver(project, 'a')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Set it to merge or auto'),
  });
  github.rules.main = [RULES.linearHistory];
  expect(await deliver(project, 'a')).toMatchObject({ code: 2, stderr: expect.stringContaining('no merge method') });
  expect(project.notes('turns')).toEqual([]);
  expect((await deliver(project, '--no-merge', 'a')).code).toBe(0);
});

test.each([
  ['a ruleset', { rules: { main: [RULES.checks(['test'], { strict: true })] } }],
  ['classic protection', { protection: { main: { checks: ['test'], strict: true } } }],
])('a branch that %s wants up to date gets main merged in, and is checked again', async (_, settings) => {
  const { project, github } = await ready();
  const heads = moveMainDuringCi(project, Object.assign(github, settings), 'other.txt');
  expect((await deliver(project, 'a')).code).toBe(0);
  expect([heads.size, github.git('show', 'main:other.txt'), github.count(MERGES)]).toEqual([2, 'theirs', 1]);
  expect(github.git('diff', [...heads][1], 'main')).toBe('');
  expect(project.notes('turns')).toEqual(['a 1']);
});

test('a merge of main that breaks the repository check is not pushed', async () => {
  const { project, github } = await ready({ defaults: { verification: '! { test -e a.txt && test -e other.txt; }' } });
  github.rules.main = [RULES.checks(['test'], { strict: true })];
  const heads = moveMainDuringCi(project, github, 'other.txt');
  expect(stagesIn((await deliver(project, 'a')).stdout)).toEqual(['a parked gate-failed']);
  expect([github.pulls[0].headSha]).toEqual([...heads]);
});

test('a merge queue is waited for, and joined once though an answer is lost', async () => {
  const { project, github } = await ready();
  github.protection.main = { mergeQueue: true, strict: true };
  const heads = moveMainDuringCi(project, github, 'other.txt');
  let reads = 0;
  github.inMergeQueue = (pull) => ++reads > 3 && pull.merge('squash');
  github.fail(/Enqueue/, FAULTS.storedThenBadGateway);
  expect(stagesIn((await deliver(project, 'a')).stdout)).toEqual(['a merged -']);
  expect([heads.size, github.count(MERGES), project.git('branch')]).toEqual([1, 0, '* main']);
});

test('a pull request that the merge queue drops, or keeps, is not called merged', async () => {
  const { project, github } = await ready({ watch: { review_timeout: '50ms' } });
  github.rules.main = [RULES.mergeQueue];
  github.inMergeQueue = (pull) => pull.dequeue('failed_checks');
  expect((await deliver(project, 'a')).stdout).toMatch(/checks-failed[\s\S]*merge queue dropped it: failed_checks/);
  github.inMergeQueue = () => {};
  expect((await project.roundfix('deliver', 'retry', 'a', '--foreground')).stdout).toContain(
    'still in the merge queue',
  );
  github.pulls[0].merge('squash');
  expect(stagesIn((await resume(project)).stdout)).toEqual(['a merged -']);
});
