import { expect, test } from 'vitest';
import { deliver, deliverable, implementsAndReviews, readyToDeliver, resume, stagesIn } from '../support/delivering.ts';
import { FAULTS } from '../support/github/faults.ts';
import { WRITES_ITS_FILE, waitFor } from '../support/implementing.ts';
import { isRunning, until } from '../support/scratch.ts';

const MERGES = /^PUT .*merge/;
const retry = (project, ...flags) => project.roundfix('deliver', 'retry', 'a', ...flags);
const flakesOnce = 'test -f a.txt && { test -f "$HOME/flaked" || { touch "$HOME/flaked"; false; }; }';

/** Shell that commits to a branch on GitHub, as another person would. */
const onGitHub = (branch, change) =>
  `cd "$SCRATCH"; rm -rf other; git clone -q -b ${branch} remote.git other; cd other; ${change}; git add -A; git commit -qm theirs; git push -q`;

test('a FLAKY commit waits for a person, whose merge frees what requires it', async () => {
  const { project, github } = await readyToDeliver({
    ...deliverable('a', { task: { verify: 'sh flaky.sh' } }),
    ...deliverable('b', { requires: ['a'] }),
    'flaky.sh': flakesOnce,
  });
  const { code, stdout } = await deliver(project, 'a', 'b');
  expect([code, ...stagesIn(stdout)]).toEqual([3, 'a parked unverified-commits', 'b parked prerequisite-unmerged']);
  expect(github.count(MERGES)).toBe(0);

  const headers = { authorization: `token ${github.token}` };
  const body = JSON.stringify({ merge_method: 'squash' });
  await fetch(`${github.url}/repos/${github.repository}/pulls/1/merge`, { method: 'PUT', headers, body });
  expect(stagesIn((await resume(project)).stdout)).toEqual(['a merged -', 'b merged -']);
});

test('delivery.merge_unverified merges it', async () => {
  const files = { ...deliverable('a', { task: { verify: 'sh flaky.sh' } }), 'flaky.sh': flakesOnce };
  const { project, github } = await readyToDeliver(files, { config: { delivery: { merge_unverified: true } } });
  expect((await deliver(project, 'a')).code).toBe(0);
  expect(github.git('log', '-1', '--format=%b', 'main')).toContain('(FLAKY)');
});

test('--no-merge stops at the pull request, which a queue on another machine continues', async () => {
  const { project, github } = await readyToDeliver(deliverable('a'));
  const { code, stdout } = await deliver(project, '--no-merge', 'a');
  expect([code, ...stagesIn(stdout), github.count(MERGES)]).toEqual([0, 'a parked merge-withheld', 0]);

  project.git('clone', '-q', '-b', 'main', '../remote.git', '../elsewhere');
  expect(stagesIn((await deliver(project, 'a', { cwd: '../elsewhere' })).stdout)).toEqual(['a merged -']);
  expect([github.pulls.length, project.notes('turns').filter((turn) => turn === 'a 1')]).toEqual([1, ['a 1']]);
});

test('an outage while a parked item is looked at leaves it parked, and the queue goes on', async () => {
  const { project, github } = await readyToDeliver(deliverable('a'));
  await deliver(project, '--no-merge', 'a');
  github.fail(/^GET \/pulls/, FAULTS.badGateway, { times: 4 });
  const { code, stdout, stderr } = await resume(project);
  expect([code, ...stagesIn(stdout)]).toEqual([0, 'a parked merge-withheld']);
  expect(stderr).toContain('warning: a stays parked: could not look for the pull request');
});

test('failed checks park it, and retries are counted', async () => {
  const { project, github } = await readyToDeliver(deliverable('a'));
  github.checks = () => [{ name: 'test', conclusion: 'failure' }];
  expect(stagesIn((await deliver(project, '--max-retries', '1', 'a')).stdout)).toEqual(['a parked checks-failed']);
  expect(await retry(project, '--foreground')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^Retried a: checks-failed -> checking\na\tparked\tchecks-failed/),
  });
  expect(await retry(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('1 retry(s)') });
  expect(github.count(MERGES)).toBe(0);
});

test('a push to the pull request is reviewed before it is merged', async () => {
  const { project, github } = await readyToDeliver(deliverable('a'));
  const { checks } = github;
  github.checks = () => {
    project.sh(
      onGitHub(
        project.git('branch', '--list', '--format=%(refname:short)', 'roundfix/deliver-*'),
        'echo theirs > extra.txt',
      ),
    );
    github.checks = checks;
    return checks();
  };
  expect(stagesIn((await deliver(project, 'a')).stdout)).toEqual(['a parked review-stale']);
  expect((await retry(project)).stdout).toBe('Retried a: review-stale -> reviewing\n');
  expect((await resume(project)).code).toBe(0);
  expect(project.notes('turns').filter((turn) => turn.startsWith('round'))).toHaveLength(2);
  expect(github.git('show', 'main:extra.txt')).toBe('theirs');
});

test("a commit that reaches the item's branch during its review is reviewed too", async () => {
  const files = deliverable('a');
  const waits = `touch "$SCRATCH/reviewing"; until test -f "$SCRATCH/committed"; do sleep 0.05; done; echo APPROVED`;
  const { project, github } = await readyToDeliver(files, { agent: implementsAndReviews(WRITES_ITS_FILE, waits) });
  const delivering = deliver(project, 'a');
  await until(() => project.exists('../reviewing'));
  const branch = project.git('branch', '--list', '--format=%(refname:short)', 'roundfix/deliver-*');
  project.git('switch', '-q', branch);
  project.commit('mine', { 'extra.txt': 'mine' }).git('switch', '-q', 'main');
  project.sh('touch "$SCRATCH/committed"');

  expect(stagesIn((await delivering).stdout)).toEqual(['a merged -']);
  expect(project.notes('turns').filter((turn) => turn.startsWith('round'))).toHaveLength(2);
  expect(github.git('show', 'main:extra.txt')).toBe('mine');
});

test.each([
  [
    'review-findings',
    { agent: implementsAndReviews(WRITES_ITS_FILE, 'printf -- "- [major] a.txt:1 wrong\\nNOT APPROVED\\n"') },
  ],
  ['review-blocked', { agent: implementsAndReviews(WRITES_ITS_FILE, 'echo Hmm.') }],
  ['gate-failed', { config: { defaults: { verification: 'ls specs | grep -qx a' } } }],
  ['delivery-error', { agent: 'echo "Not logged in" >&2; exit 1' }],
  ['run-budget-exceeded', { agent: 'sleep 600', config: { budget: { max_run_duration: '1s' } } }],
  ['queue-deadline', { agent: 'sleep 600' }, '--max-duration', '2s'],
])('%s parks it before anything is pushed', async (blocker, options, ...flags) => {
  const { project, github } = await readyToDeliver(deliverable('a'), options);
  const { code, stdout } = await deliver(project, ...flags, 'a');
  expect([code, ...stagesIn(stdout)]).toEqual([1, `a parked ${blocker}`]);
  expect(github.git('branch')).toBe('* main');
});

test('a conflict, and an authorization withdrawn meanwhile, each stop the merge', async () => {
  const work = `${WRITES_ITS_FILE}; case $ROUNDFIX_WORK_ITEM in a) ${onGitHub('main', 'echo theirs > a.txt')} ;; b) ${onGitHub('main', 'rm specs/b/_authorization.md')} ;; esac`;
  const { project, github } = await readyToDeliver(
    { ...deliverable('a'), ...deliverable('b') },
    { agent: implementsAndReviews(work) },
  );
  expect(stagesIn((await deliver(project, 'a', 'b')).stdout)).toEqual([
    'a parked pull-request-conflict',
    'b parked unauthorized',
  ]);
  expect([github.pulls.length, github.count(MERGES)]).toEqual([1, 0]);
});

test("after a conflict is merged away by hand, only the item's own change is reviewed again", async () => {
  const theirs = onGitHub('main', 'echo theirs | tee a.txt > unrelated.txt');
  const agent = implementsAndReviews(`${WRITES_ITS_FILE}; ${theirs}`);
  const { project, github } = await readyToDeliver(deliverable('a'), { agent });
  expect(stagesIn((await deliver(project, 'a')).stdout)).toEqual(['a parked pull-request-conflict']);
  const branch = project.git('branch', '--list', '--format=%(refname:short)', 'roundfix/deliver-*');
  project.sh(`git fetch -q; git switch -q ${branch}; git merge -q -X ours origin/main; git switch -q main`);

  project.agent(implementsAndReviews('false', 'grep -q unrelated.txt "$PROMPT" || echo APPROVED'));
  expect(stagesIn((await retry(project, '--foreground')).stdout)).toEqual(['a merged -']);
  expect(github.git('show', 'main:a.txt', 'main:unrelated.txt')).toBe('a\ntheirs');
});

test.each([
  ['is parked where there are workflows', { '.github/workflows/ci.yml': '' }, /a\tparked\tchecks-timeout/],
  ['is merged with a warning where there are none', {}, /a\tmerged[\s\S]*Warning: a no CI ran/],
])('a pull request on which no CI starts %s', async (_name, files, expected) => {
  const { project, github } = await readyToDeliver({ ...deliverable('a'), ...files });
  github.checks = () => [];
  expect((await deliver(project, 'a')).stdout).toMatch(expected);
});

test('a Spec that was never pushed goes into its pull request without the commits around it', async () => {
  const { project, github } = await readyToDeliver({});
  project.commit('local', { ...deliverable('a'), 'private.txt': '' });
  expect((await deliver(project, 'a')).code).toBe(0);
  expect(github.git('ls-tree', '--name-only', 'main')).toBe('.roundfixrc.yml\na.txt\nspecs');
});

test('each Spec is checked when its turn comes, so it may name what an earlier one creates', async () => {
  const { project } = await readyToDeliver({
    ...deliverable('a'),
    ...deliverable('b', { requires: ['a'], task: { context: ['interface: a.txt'] } }),
    ...deliverable('c', { task: { context: ['interface: nowhere.txt'] } }),
  });
  const { stdout, stderr } = await deliver(project, 'a', 'b', 'c');
  expect(stagesIn(stdout)).toEqual(['a merged -', 'b merged -', 'c parked revalidation-failed']);
  expect(stdout).toContain('Park: c finding: SC-REF-UNRESOLVED: c names nowhere.txt');
  expect(stderr).toContain('warning: c will be parked if spec check still finds SC-REF-UNRESOLVED');
});

test('a new queue takes a mended Spec from the remote, and says so where yours is not pushed', async () => {
  const { project } = await readyToDeliver(deliverable('a', { task: { verify: 'test -f typo.txt' } }));
  expect(stagesIn((await deliver(project, 'a')).stdout)).toEqual(['a parked run-unresolved']);
  project.commit('mend', deliverable('a'));
  expect((await deliver(project, 'a')).stderr).toContain("warning: specs/a on the remote's main differs from yours");
  project.git('push', '-q');
  expect((await deliver(project, 'a')).stdout).toMatch(/^a\tmerged/);
  expect(project.git('branch')).toBe('* main');
});

test('--max-tokens parks what is left once they are used, and a retry does not lift it', async () => {
  const config = { pre_pr_review: { provider: 'none' } };
  const { project } = await readyToDeliver({ ...deliverable('first'), ...deliverable('a') }, { config });
  const result = { type: 'result', subtype: 'success', result: '', usage: { input_tokens: 600, output_tokens: 400 } };
  project.write({
    '../bin/claude': `#!/bin/sh\ncat > /dev/null; ${WRITES_ITS_FILE}; echo '${JSON.stringify(result)}'\n`,
  });
  const { code, stdout } = await deliver(project, '--agent', 'claude', '--max-tokens', '1000', 'first', 'a');
  expect([code, ...stagesIn(stdout)]).toEqual([1, 'first merged -', 'a parked queue-token-ceiling']);
  expect(stdout).toContain('tokens 1000\nUsage: tokens 1000');
  expect(await retry(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('1000 tokens are used') });
});

test('a closed Run Window refuses the start', async () => {
  const { project } = await readyToDeliver(deliverable('a'));
  await project.roundfix('window', 'set', '2999-01-01T00:00');
  project.write({ '.roundfix/window.json': project.read('.roundfix/window.json').replace('2999', '2020') });
  expect(await deliver(project, 'a')).toMatchObject({ code: 2, stderr: expect.stringMatching(/Window.*closed/) });
});

test('in the background: one owner, which stop ends and resume replaces', async () => {
  const work = `echo $$ > "$SCRATCH/pid"; ${waitFor('test -f "$SCRATCH/go"')}; ${WRITES_ITS_FILE}`;
  const { project, github } = await readyToDeliver(deliverable('a'), { agent: implementsAndReviews(work) });
  const { stdout } = await project.roundfix('deliver', 'start', 'a');
  expect(stdout).toMatch(
    /^Limits: .*\nDelivery Owner: \S+\nConsole Log: \S+\nStatus: roundfix deliver status\nStop: roundfix deliver stop\n$/,
  );
  const agent = await until(() => project.notes('pid')[0]);
  expect(await resume(project)).toMatchObject({ code: 2, stderr: expect.stringContaining('has an owner') });

  expect((await project.roundfix('deliver', 'stop')).stdout).toMatch(/^Stopped Delivery Queue owner PID \d+\.\n$/);
  expect(isRunning(agent)).toBe(false);
  expect((await project.roundfix('deliver', 'stop')).stdout).toBe('Delivery Queue owner is not running.\n');
  expect((await project.roundfix('deliver', 'status')).stdout).toMatch(/^a\trunning[\s\S]*roundfix deliver resume/);

  await project.write({ '../go': '' }).roundfix('deliver', 'resume');
  await until(() => !project.exists('.roundfix/locks/delivery'));
  expect(github.git('show', 'main:a.txt')).toBe('a');
});

test('in the background: a retry goes to the live owner, or starts one', async () => {
  const work = `case $ROUNDFIX_WORK_ITEM in
    slow) touch "$SCRATCH/busy"; ${waitFor('test -f "$SCRATCH/go"')} ;;
    *) test -f "$SCRATCH/key-$ROUNDFIX_WORK_ITEM" || { echo "BLOCKED: no key"; exit; } ;;
  esac; ${WRITES_ITS_FILE}`;
  const files = { ...deliverable('a'), ...deliverable('b'), ...deliverable('slow') };
  const { project } = await readyToDeliver(files, { agent: implementsAndReviews(work) });
  const atRest = async () => {
    await until(() => !project.exists('.roundfix/locks/delivery'));
    return stagesIn((await project.roundfix('deliver', 'status')).stdout);
  };
  await project.roundfix('deliver', 'start', 'a', 'b', 'slow');
  await until(() => project.exists('../busy'));

  expect(await retry(project.write({ '../key-a': '' }))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Retried a: run-unresolved -> running\nLimits: /),
    stderr: expect.stringContaining('has an owner already'),
  });
  expect((await retry(project)).stderr).toContain('a is running, not parked');
  project.write({ '../go': '' });
  await until(async () => (await atRest())[0] === 'a merged -');

  await project.write({ '../key-b': '' }).roundfix('deliver', 'retry', 'b');
  expect(await atRest()).toEqual(['a merged -', 'b merged -', 'slow merged -']);
});
