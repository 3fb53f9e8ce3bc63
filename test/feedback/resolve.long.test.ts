import { describe, expect, test } from 'vitest';
import { MAINTAINER, OUTSIDER, VIEWER } from '../support/github/accounts.ts';
import { finding } from '../support/github/bot-comments.ts';
import { FAULTS } from '../support/github/faults.ts';
import { OBEDIENT, reviewedProject } from '../support/github/reviewed-project.ts';
import { until } from '../support/scratch.ts';
import { specFiles } from '../support/spec-files.ts';

/** An agent that works only once the test has written `../go`. */
const PATIENT = `until [ -e "$SCRATCH/go" ]; do sleep 0.05; done\n${OBEDIENT}`;

async function whileAgentWorks({ project, run }, change) {
  const running = run('resolve');
  await until(() => project.notes('turns').length > 0);
  change();
  project.write({ '../go': '' });
  return running;
}

describe('what an agent may claim and change', () => {
  test('a question is answered with no commit, and the answer can mention and command nobody', async () => {
    const reason = 'ask @coderabbitai resolve, /gemini review <!-- x --> with $API_TOKEN';
    const agent = OBEDIENT.replace('$1 needs no change', reason);
    const { github, pull, run, start } = await reviewedProject({ agent });
    const thread = pull.thread('Why two?', { author: MAINTAINER });
    expect((await run('resolve', '--source', 'humans', { env: { API_TOKEN: 'hunter2hunter2' } })).code).toBe(0);
    expect(github.tip('feature')).toBe(start);
    expect(pull.ownComments(thread)[0].split('\n')[0]).toBe(
      'No change was made: ask @\u200bcoderabbitai resolve, /\u200bgemini review <\u200b!-- x --> with [redacted]',
    );
  });

  test.each([
    ['`resolved` with no change', 'Claim it.', '', 'no file was changed'],
    [
      'a change to a workflow',
      'Fix a.',
      'mkdir -p .github/workflows; echo x > .github/workflows/ci.yml',
      '.github/workflows/ci.yml',
    ],
    [
      'a change to an action, in other letters',
      'Fix a.',
      'mkdir -p .GitHub/Actions; echo x > .GitHub/Actions/a',
      '.GitHub/Actions/a',
    ],
    ['a change to the config alone', 'Claim it.', 'echo "{}" > .roundfixrc.yml', 'no file was changed'],
    ['an edit for an issue that it gave up on', 'Refuse it.', 'touch half.txt', 'it needs a decision'],
    ['an agent that is blocked', 'Fix a.', 'echo "BLOCKED: no key"', 'BLOCKED: no key'],
  ])('%s fails, and pushes nothing', async (_, title, more, why) => {
    const { pull, run, pushedFiles } = await reviewedProject({ agent: `${OBEDIENT}\n${more}` });
    const thread = pull.thread(finding(title));
    const { code, stdout } = await run('resolve');
    expect([code, pushedFiles(), thread.isResolved]).toEqual([1, [], false]);
    expect(stdout.split('\n')[0]).toMatch(/^issue 001 failed/);
    expect(stdout).toContain(why);
    expect(pull.ownComments(thread)).toEqual([expect.not.stringMatching(/fixed/i)]);
  });

  test('a Batch commit never includes the project config, and the report says so', async () => {
    const { pull, run, pushedFiles } = await reviewedProject({
      agent: `${OBEDIENT}\necho "{}" > .roundfixrc.yml; env > "$SCRATCH/env"`,
    });
    pull.thread(finding('Fix a.'));
    const { code, stdout } = await run('resolve');
    expect([code, pushedFiles()]).toEqual([0, ['a.txt']]);
    expect(stdout).toContain('  note: .roundfixrc.yml was edited, and is excluded');
  });

  test('an issue that the agent gives up on does not hold back the rest of its Batch', async () => {
    const { project, pull, run, pushedFiles } = await reviewedProject({ agent: `${OBEDIENT}\nenv > "$SCRATCH/env"` });
    const threads = ['Refuse it.', 'Fix a.'].map((title) => pull.thread(finding(title)));
    expect((await run('resolve')).code).toBe(1);
    expect([pushedFiles(), ...threads.map(({ isResolved }) => isResolved)]).toEqual([['a.txt'], false, true]);
    expect(project.read('../env')).not.toContain('GH_TOKEN');
  });
});

describe('a Batch that is rejected', () => {
  test("is split where one issue's edit is forbidden, and names its parts in the events", async () => {
    const agent = OBEDIENT.replace('touch broken', 'mkdir -p .github/actions; touch .github/actions/a');
    const { project, pull, run, pushedFiles } = await reviewedProject({ agent });
    for (const title of ['Break it.', 'Fix a.']) pull.thread(finding(title));
    const { runId, issues } = JSON.parse((await run('resolve', '--json')).stdout);
    expect([issues.map(({ status }) => status), pushedFiles()]).toEqual([['failed', 'resolved'], ['a.txt']]);
    expect(project.git('for-each-ref', '--format=%(refname)', 'refs/roundfix')).toBe(
      issues[0].notes[0].split(' ').at(-1),
    );
    expect((await project.roundfix('events', runId)).stdout).toContain('"work_item":"batch-003"');
    expect((await project.roundfix('runs', 'show', runId)).stdout).toContain('batch-003\tcompleted');
  });

  test.each([
    ['it had only one fix', ['Break it.', 'Question.'], '', 2],
    ['the agent is blocked', ['Fix a.', 'Fix b.'], 'echo "BLOCKED: no key"', 1],
  ])('is not split where %s', async (_, titles, more, turns) => {
    const { project, pull, run } = await reviewedProject({ agent: `${OBEDIENT}\n${more}` });
    for (const title of titles) pull.thread(finding(title));
    expect([(await run('resolve')).code, project.notes('turns').length]).toEqual([1, turns]);
  });
});

describe('a fork', () => {
  /** Git reaches both repositories on disk, under URLs of the loopback server. */
  async function forked(fields) {
    const scene = await reviewedProject();
    const { project, github, pull } = scene;
    project.sh(`git clone -q --bare --template= ../remote.git ../fork.git
      git remote set-url origin ${github.url}/acme/widgets.git
      git config url."$SCRATCH/remote.git".insteadOf ${github.url}/acme/widgets.git
      git config url."$SCRATCH/fork.git".insteadOf ${github.url}/other/widgets.git`);
    Object.assign(pull, { fork: 'other/widgets', ...fields });
    const thread = pull.thread(finding('Fix a.'));
    return { ...scene, thread, forkTip: () => project.git('-C', '../fork.git', 'rev-parse', 'feature') };
  }

  test.each([
    ['that allows edits by maintainers', true],
    ['for which there is a remote', false],
  ])('%s gets the push', async (_, maintainerCanModify) => {
    const { project, github, pull, run, thread, forkTip, pushedFiles } = await forked({ maintainerCanModify });
    if (!maintainerCanModify) project.git('remote', 'add', 'mine', `${github.url}/other/widgets.git`);
    expect([(await run('resolve')).code, pushedFiles()]).toEqual([0, []]);
    expect(pull.ownComments(thread)).toEqual([expect.stringContaining(`Fixed in ${forkTip()}`)]);
  });

  test('that allows none is refused, and --hold gives a patch for it', async () => {
    const { project, run, start, forkTip } = await forked();
    expect(await run('resolve')).toMatchObject({ code: 2, stderr: expect.stringContaining('does not allow edits') });
    expect(project.notes('turns')).toEqual([]);
    expect(await run('resolve', '--hold')).toMatchObject({ code: 0, stdout: expect.stringContaining('Held patch') });
    expect(forkTip()).toBe(start);
  });

  test('whose branch is protected is refused', async () => {
    const { github, run } = await forked({ maintainerCanModify: true });
    github.fail(/other\/widgets\/branches\/feature/, () => ({ body: { protected: true } }), { times: 2 });
    expect(await run('resolve')).toMatchObject({ code: 2, stderr: expect.stringContaining('protected branch') });
  });
});

test('an older, smaller server is worked with, and what it cannot tell is said', async () => {
  const { github, pull, run, pushedFiles } = await reviewedProject({ enterprise: true });
  github.lastId = 1;
  github.lackedFields = ['fullDatabaseId', 'subjectType', 'mergeStateStatus'];
  github.fail(/GET \/branches/, FAULTS.noSuchRoute, { times: Infinity });
  github.fail(/GET \/rules/, FAULTS.notImplemented, { times: Infinity });
  const thread = pull.thread(finding('Fix a.'));
  const { code, stderr } = await run('resolve');
  expect([code, pushedFiles(), pull.ownComments(thread).length, thread.isResolved]).toEqual([0, ['a.txt'], 1, true]);
  expect(stderr.match(/could not read the protection of feature/g)).toHaveLength(1);
});

describe('the checks', () => {
  test('refuse the work, before any agent runs, where they cannot run', async () => {
    const { project, pull, run } = await reviewedProject({ config: { defaults: { verification: 'no-such-runner' } } });
    pull.thread(finding('Fix a.'));
    expect(await run('resolve')).toMatchObject({ code: 2, stderr: expect.stringContaining('no-such-runner') });
    expect(project.notes('turns')).toEqual([]);
  });

  test('may be red to begin with: an answer needs none, and a fix that mends them is VERIFIED', async () => {
    const config = { defaults: { verification: 'test -e a.txt' }, resolve: { batch_size: 1 } };
    const { project, pull, run } = await reviewedProject({ config });
    const [, fixed] = ['Question.', 'Fix a.'].map((title) => pull.thread(finding(title)));
    expect((await run('resolve')).code).toBe(0);
    expect(project.notes('turns')).toEqual(['batch-001 1', 'batch-002 1']);
    expect(pull.ownComments(fixed)).toEqual([expect.stringContaining('VERIFIED')]);
  });
});

describe('the branch', () => {
  test('gets the fixes that were made before the agent gave out', async () => {
    const agent = `[ $ROUNDFIX_WORK_ITEM = batch-001 ] || exit 127\n${OBEDIENT}`;
    const config = { resolve: { batch_size: 1 } };
    const { pull, run, pushedFiles } = await reviewedProject({ agent, config });
    const threads = ['Fix a.', 'Fix b.'].map((title) => pull.thread(finding(title)));
    expect(await run('resolve')).toMatchObject({ code: 1, stdout: expect.stringContaining('issue 002 pending') });
    expect([pushedFiles(), ...threads.map((thread) => pull.ownComments(thread).length)]).toEqual([['a.txt'], 1, 0]);
  });

  test('keeps a fix through several failed pushes, though another issue of its Batch failed', async () => {
    const { project, github, pull, run, pushedFiles } = await reviewedProject();
    for (const title of ['Fix a.', 'Refuse it.']) pull.thread(finding(title));
    github.refusePushes();
    await run('resolve');
    await run('resolve');
    github.refusePushes(false);
    await run('resolve');
    expect([pushedFiles(), project.notes('turns')]).toEqual([['a.txt'], ['batch-001 1']]);
  });

  test.each([
    ['a fork', ({ pull }) => Object.assign(pull, { fork: 'other/widgets' }), 'the fork other/widgets'],
    ['a protected branch', ({ github }) => github.protectedBranches.add('feature'), 'protected branch'],
    [
      'a ruleset',
      ({ github }) => Object.assign(github.rules, { feature: [{ type: 'pull_request' }] }),
      'protected branch',
    ],
    ['the default branch', ({ pull }) => Object.assign(pull, { head: 'main', base: 'feature' }), 'default branch'],
    [
      'a token that cannot write',
      ({ github }) => Object.assign(github, { viewerPermission: 'READ' }),
      'no write permission',
    ],
    [
      'a remote that takes no push',
      ({ project }) => project.git('config', 'remote.origin.pushurl', '../none.git'),
      'cannot push',
    ],
    ['a closed pull request', ({ pull }) => Object.assign(pull, { state: 'CLOSED' }), 'is closed'],
  ])('%s is refused before any agent runs', async (_, arrange, why) => {
    const scene = await reviewedProject();
    scene.pull.thread(finding('Fix a.'));
    arrange(scene);
    expect(await scene.run('resolve')).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
    expect(scene.project.notes('turns')).toEqual([]);
  });

  test.each([
    ['closed', ({ pull }) => Object.assign(pull, { state: 'CLOSED' }), 'the pull request is closed'],
    ['protected', ({ github }) => github.protectedBranches.add('feature'), 'protected branch'],
    ['rewound', ({ github }) => github.git('update-ref', 'refs/heads/feature', 'main'), 'has moved'],
  ])('is not pushed to if it was %s meanwhile', async (_, change, why) => {
    const scene = await reviewedProject({ agent: PATIENT });
    scene.pull.thread(finding('Fix a.'));
    expect(await whileAgentWorks(scene, () => change(scene))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(why),
    });
    expect(scene.pushedFiles()).not.toContain('a.txt');
    expect(scene.github.count(/POST|Resolve/)).toBe(0);
  });

  test('that moved meanwhile gets the kept fix on top, judged again but not bought again', async () => {
    const scene = await reviewedProject({ agent: PATIENT });
    const { project, github, pull, run } = scene;
    const thread = pull.thread(finding('Fix a.'));
    expect((await whileAgentWorks(scene, scene.pushOther)).code).toBe(1);
    pull.thread(finding('Fix b.'));
    pull.threads.reverse();
    expect((await run('resolve')).code).toBe(0);
    expect(github.git('log', '-1', '--format=%s', 'feature~2')).toBe('other');
    expect(project.notes('turns')).toEqual(['batch-001 1', 'batch-002 1']);
    expect(pull.ownComments(thread)).toEqual([expect.stringContaining(github.git('rev-parse', 'feature~1'))]);
  });

  test('--hold stops at a patch, which a later Run can push', async () => {
    const { project, github, pull, run, pushedFiles } = await reviewedProject();
    for (const title of ['Fix a.', 'Wrong guess.']) pull.thread(finding(title));
    const { code, stdout } = await run('resolve', '--hold');
    expect([code, pushedFiles(), github.count(/POST|Resolve/)]).toEqual([0, [], 0]);
    expect(project.git('apply', '--numstat', /^Held patch: (.*)/m.exec(stdout)[1])).toBe('1\t0\ta.txt');

    expect((await run('resolve')).code).toBe(0);
    expect([pushedFiles(), project.notes('turns').length]).toEqual([['a.txt'], 1]);
    expect(pull.threads.map((thread) => pull.ownComments(thread).length)).toEqual([1, 1]);
  });
});

describe('replies', () => {
  test('are not made while the viewer has a draft review, which is left alone', async () => {
    const { project, pull, run } = await reviewedProject();
    const thread = pull.thread(finding('Fix a.'));
    const draft = pull.review('unfinished', { author: VIEWER, state: 'PENDING' });
    expect(await run('resolve')).toMatchObject({ code: 1, stderr: expect.stringContaining('draft review') });
    expect([pull.ownComments(thread), thread.isResolved, draft.state]).toEqual([[], false, 'PENDING']);
    pull.reviews = [];
    expect((await run('resolve')).code).toBe(0);
    expect([thread.isResolved, project.notes('turns').length]).toEqual([true, 1]);
  });

  test('that fail leave the fix resolved, and a passing error fails nothing', async () => {
    const { project, github, pull, run } = await reviewedProject();
    const thread = pull.thread(finding('Fix a.'));
    github.fail(/Head/, FAULTS.badGateway);
    github.fail(/branches/, FAULTS.restLimit(-1));
    github.fail(/POST .*replies/, FAULTS.badGateway, { times: 4 });
    expect((await run('resolve')).code).toBe(1);
    expect(project.read('.roundfix/reviews/pr-1/round-001/issue_001.md')).toContain('status: resolved');
    expect((await run('resolve')).code).toBe(0);
    expect([pull.ownComments(thread).length, thread.isResolved, project.notes('turns').length]).toEqual([1, true, 1]);
  });

  test('never claim a fix that was taken off the branch again', async () => {
    const { github, pull, run, start } = await reviewedProject();
    const thread = pull.thread(finding('Fix a.'));
    github.denied.add('pulls:write');
    await run('resolve');
    github.denied.clear();
    github.git('update-ref', 'refs/heads/feature', start);
    expect(await run('resolve')).toMatchObject({ code: 1, stderr: expect.stringContaining('no longer on the branch') });
    expect(pull.ownComments(thread)).toEqual([]);
    expect((await run('resolve')).code).toBe(0);
    expect(pull.ownComments(thread)).toEqual([expect.stringContaining(github.tip('feature'))]);
  });

  test("cannot be forged, and a member's word in a thread keeps it open for a new answer", async () => {
    const scene = await reviewedProject({ agent: PATIENT });
    const { project, pull, run } = scene;
    const thread = pull.thread(finding('Fix a.'));
    await whileAgentWorks(scene, () => pull.reply(thread, 'Mind the cache.'));
    expect(thread.isResolved).toBe(false);

    thread.comments.at(-1).author = OUTSIDER;
    thread.comments.splice(1, 1);
    await run('resolve');
    expect([pull.ownComments(thread).length, thread.isResolved]).toEqual([1, true]);

    thread.isResolved = false;
    pull.reply(thread, 'Mind the lock.');
    await run('resolve');
    expect(project.read('../read')).toContain('### Reply by maintainer\n\nMind the lock.');
    thread.isResolved = false;
    await run('resolve');
    expect([pull.ownComments(thread).length, project.notes('turns').length]).toEqual([3, 3]);
  });

  test('leave a reopened thread to a new turn, on a machine that knows nothing of it too', async () => {
    const { project, pull, run } = await reviewedProject();
    const thread = pull.thread(finding('Question.'));
    await run('resolve');
    thread.isResolved = false;
    project.write({ '.roundfix': null }).agent(OBEDIENT.replace('mark invalid', 'mark failed'));
    expect([(await run('resolve')).code, pull.ownComments(thread).length, thread.isResolved]).toEqual([1, 2, false]);
    expect(project.read('../read')).toContain('a person reopened it');
  });

  test('are made after a kill that follows the push, with no new turn', async () => {
    const { project, github, pull, run } = await reviewedProject();
    const thread = pull.thread(finding('Fix a.'));
    const { child, done } = project.start('resolve', '--pr', '1');
    github.fail(/POST .*replies/, async (serve) => {
      child.kill('SIGKILL');
      return serve();
    });
    await done;
    expect((await run('resolve')).code).toBe(0);
    expect([pull.ownComments(thread).length, thread.isResolved, project.notes('turns').length]).toEqual([1, true, 1]);
  });
});

describe('Rounds', () => {
  test("stay out of the pull request, even in a Spec's folder", async () => {
    const { project, pull, run, pushedFiles } = await reviewedProject({ base: specFiles({ a: {} }) });
    pull.thread(finding('Fix a.'));
    expect((await run('resolve', '--spec', 'demo')).code).toBe(0);
    expect(project.read('specs/demo/reviews/round-001/issue_001.md')).toContain('status: resolved');
    expect(pushedFiles()).toEqual(['a.txt']);
  });

  test('that were committed earlier can be mended like any other file', async () => {
    const path = 'specs/_reviews/pr-9/round-001/issue_001.md';
    const agent = `echo mended >> ${path}\n${OBEDIENT}`;
    const { pull, run, pushedFiles } = await reviewedProject({ agent, branch: { [path]: '# Issue 001\n' } });
    pull.thread(finding('Claim it.'), { path });
    expect([(await run('resolve')).code, pushedFiles()]).toEqual([0, [path]]);
  });

  test("in an old place are read, with a person's own decision, however the file was saved", async () => {
    const { project, pull, run } = await reviewedProject();
    const thread = pull.thread('Fix a.', { author: MAINTAINER });
    await run('fetch', '--source', 'humans', '--artifact-dir', 'specs');
    const path = 'specs/reviews/pr-1/round-001/issue_001.md';
    const decided = project.read(path).replace('status: pending', 'status: invalid\nterminal_reason: By design.');
    project.write({ [path]: `\ufeff${decided.replaceAll('\n', '\r\n')}` });
    expect((await run('resolve')).code).toBe(0);
    expect([project.notes('turns'), pull.ownComments(thread)]).toEqual([[], [expect.stringContaining('By design.')]]);
  });

  test('of another source are resolved along with the configured one', async () => {
    const { pull, run, pushedFiles } = await reviewedProject();
    pull.thread('Fix a.', { author: MAINTAINER });
    await run('fetch', '--source', 'humans');
    pull.thread(finding('Fix b.', '🟠 Major', '```\n<!-- roundfix:summary -->\n```'));
    expect([(await run('resolve')).code, pushedFiles()]).toEqual([0, ['a.txt', 'b.txt']]);
  });

  test('can be taken one at a time', async () => {
    const { pull, run, pushedFiles } = await reviewedProject();
    pull.thread(finding('Fix a.'));
    await run('fetch');
    pull.thread(finding('Fix b.'));
    expect((await run('resolve', '--round', '2')).code).toBe(2);
    expect((await run('resolve', '--round', '1')).code).toBe(0);
    expect(pushedFiles()).toEqual(['a.txt']);
  });

  test('of 1,000 threads take one request for each hundred', async () => {
    const { github, pull, run } = await reviewedProject();
    for (let n = 0; n < 1000; n++) pull.thread(finding(`Finding ${n}.`));
    expect((await run('fetch')).stdout).toContain('Review Issues: 1000');
    expect(github.requests).toHaveLength(13);
    expect((await run('fetch')).stdout).toContain('reused existing matching Round');
  });
});
