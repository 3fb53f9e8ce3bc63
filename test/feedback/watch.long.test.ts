import { expect, test } from 'vitest';
import { BOTS, MAINTAINER, person } from '../support/github/accounts.ts';
import { bodySection, finding, notice } from '../support/github/bot-comments.ts';
import { FAULTS } from '../support/github/faults.ts';
import { reviewedProject } from '../support/github/reviewed-project.ts';
import { until } from '../support/scratch.ts';

const status = (description, state = 'success') => ({ name: 'CodeRabbit', state, description });
const withChecks =
  (...checks) =>
  ({ github }) =>
    Object.assign(github, { checks: () => checks });
const says =
  (body, author = BOTS.coderabbit) =>
  ({ pull }) =>
    pull.comment(body, { author });
const watch = async (run, ...args) => {
  const { code, stdout } = await run('watch', '--json', ...args);
  return `${JSON.parse(stdout).outcome} ${code}`;
};

test.each([
  ['a completed status', withChecks(status('Review completed')), 'Clean 0'],
  ['a rate-limited status', withChecks(status('Review rate limited')), 'ReviewSkipped 3'],
  [
    'a skipped check run',
    withChecks({
      name: 'CodeRabbit / Review',
      app: 'coderabbitai',
      conclusion: 'success',
      description: 'Review skipped',
    }),
    'ReviewSkipped 3',
  ],
  ['a skip notice', says(notice('skip review')), 'ReviewSkipped 3'],
  ['a pause notice', says(notice('review paused')), 'ReviewSkipped 3'],
  ['a failed review', withChecks(status('Review failed', 'failure')), 'Failed 1'],
  ['a review that never ends', withChecks(status('Review in progress', 'pending')), 'TimedOut 1'],
  ['a green check that says nothing', withChecks(status('')), 'TimedOut 1'],
  [
    "another app's check of that name",
    withChecks({ name: 'CodeRabbit', conclusion: 'success', description: 'Review completed' }),
    'TimedOut 1',
  ],
  [
    'a review of an older head',
    ({ pull, github }) => pull.review('Reviewed.', { commit: github.tip('main') }),
    'TimedOut 1',
  ],
  ["a reply's empty review", ({ pull }) => pull.review(''), 'TimedOut 1'],
  ["a namesake's review", ({ pull }) => pull.review('Reviewed.', { author: person('coderabbitai') }), 'TimedOut 1'],
  ['a quoted notice', says(`\`\`\`\n${notice('rate limited')}\n\`\`\``), 'TimedOut 1'],
  ['a review that cannot all be read', ({ pull }) => pull.review(bodySection('Omens', ['New.'])), 'CleanUnverified 3'],
  [
    'a person, for humans',
    ({ pull }) => pull.review('', { author: MAINTAINER, state: 'APPROVED' }),
    'Clean 0',
    'humans',
  ],
  [
    'Copilot giving up',
    ({ pull }) => pull.review("Copilot wasn't able to review any files.", { author: BOTS.copilot }),
    'ReviewSkipped 3',
    'copilot',
  ],
  [
    'an old thumbs-up from Codex',
    ({ pull, github }) => pull.thumbsUp.push({ author: BOTS.codex, createdAt: github.now() }),
    'TimedOut 1',
    'codex',
  ],
])('with nothing open, %s', async (_, arrange, ending, source = 'coderabbit') => {
  const scene = await reviewedProject({ config: { watch: { review_timeout: '50ms' } } });
  arrange(scene);
  expect(await watch(scene.run, '--source', source)).toBe(ending);
});

test("Codex's thumbs-up counts once it follows the request", async () => {
  const { github, pull, run } = await reviewedProject({
    config: { review_source: { name: 'codex', request_review: true } },
  });
  github.onComment = () => pull.thumbsUp.push({ author: BOTS.codex, createdAt: github.now() });
  expect(await watch(run)).toBe('Clean 0');
  expect(pull.ownComments()).toEqual([expect.stringMatching(/^@codex review\n/)]);
});

test('a pushed head that nobody reviews is CleanUnverified, and a rerun does not ask twice', async () => {
  const config = { review_source: { request_review: true }, watch: { review_timeout: '50ms' } };
  const { pull, run } = await reviewedProject({ config });
  pull.thread(finding('Fix a.'));
  expect(await watch(run)).toBe('CleanUnverified 3');
  expect(await watch(run)).toBe('TimedOut 1');
  expect(pull.ownComments()).toHaveLength(2);
});

test('issues that remain at the round limit exit 1', async () => {
  const { project, github, pull, run } = await reviewedProject({ config: { review_source: { request_review: true } } });
  github.onComment = () => pull.review(bodySection('Minor comments', [`Fix n${pull.reviews.length}.`]));
  pull.thread(finding('Fix a.'));
  expect(await watch(run, '--max-rounds', '2')).toBe('MaxRoundsReached 1');
  expect(project.notes('turns')).toHaveLength(2);
});

test('a failed issue is tried once in a Run, which ends Unresolved', async () => {
  const { project, github, pull, run, pushedFiles } = await reviewedProject();
  github.checks = () => [status('Review completed')];
  for (const title of ['Refuse it.', 'Fix a.']) pull.thread(finding(title));
  expect(await watch(run)).toBe('Unresolved 1');
  expect([project.notes('turns').length, pushedFiles()]).toEqual([1, ['a.txt']]);
});

test('a review under way is waited for, through an outage, and so is a comment that comes after it', async () => {
  const { project, github, pull, run, start } = await reviewedProject();
  pull.thread(finding('Fix a.'));
  github.checks = (sha, polls) => [
    sha === start && polls < 3 ? status('Reviewing', 'pending') : status('Review completed'),
  ];
  github.fail(/Threads/, FAULTS.badGateway, { times: 4, skip: 1 });
  const late = (serve) => pull.thread(finding('Fix b.')) && serve();
  github.fail(/Head/, late, { skip: 6 });
  expect(await watch(run)).toBe('Clean 0');
  expect(project.notes('turns')).toEqual(['batch-001 1']);
  expect(pull.threads.map(({ isResolved }) => isResolved)).toEqual([true, true]);
});

test('a wait ends on a stop request, and when the pull request is closed', async () => {
  const { project, github, pull, run } = await reviewedProject();
  const stopped = watch(run);
  await until(() => github.count(/Threads/) > 0);
  await project.roundfix('stop', '--pr', '1');
  expect(await stopped).toBe('Stopped 0');

  const polls = github.count(/Threads/);
  const closed = watch(run);
  await until(() => github.count(/Threads/) > polls);
  pull.state = 'MERGED';
  expect(await closed).toBe('Failed 1');
});

test.each([
  [true, true, 'two reviews'],
  [false, false, 'no fix would be reviewed'],
])('auto_review %s with request_review %s is refused', async (enabled, request_review, why) => {
  const branch = { '.coderabbit.yaml': JSON.stringify({ reviews: { auto_review: { enabled } } }) };
  const { run } = await reviewedProject({ branch, config: { review_source: { request_review } } });
  expect(await run('watch')).toMatchObject({ code: 2, stderr: expect.stringContaining(why) });
});
