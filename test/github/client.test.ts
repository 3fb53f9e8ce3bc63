import { describe, expect, test } from 'vitest';
import { waitForCi } from '../../src/github/ci.ts';
import { readCiLogs } from '../../src/github/ci-logs.ts';
import { postComment, replyInThread } from '../../src/github/comments.ts';
import { connectGitHub } from '../../src/github/connect.ts';
import { readDiscussion } from '../../src/github/discussion.ts';
import { locate } from '../../src/github/location.ts';
import { mergePullRequest } from '../../src/github/merge.ts';
import { findPullRequest, openPullRequest, readPullRequest } from '../../src/github/pull-requests.ts';
import { FAULTS } from '../support/github/faults.ts';
import { startGitHub } from '../support/github/server.ts';
import { repository } from '../support/scratch.ts';

const { signal } = new AbortController();

async function connect(options = {}) {
  const project = repository({ 'app.txt': 'one\n' });
  project.git('switch', '-qc', 'feat/x');
  project.commit('change', { 'app.txt': 'two\n' });
  const github = await startGitHub(project, options);
  const place = { cwd: project.dir, env: project.env };
  const { api } = await connectGitHub(place, { ...place, signal, note() {} });
  return { github, api, sha: github.tip('feat/x') };
}

test.each([
  ['git@github.com:acme/widgets.git', 'https://api.github.com', 'https://api.github.com/graphql'],
  ['ssh://git@ssh.github.com:443/acme/widgets', 'https://api.github.com', 'https://api.github.com/graphql'],
  ['work:acme/widgets.git', 'https://api.github.com', 'https://api.github.com/graphql'],
  ['https://x:secret@acme.ghe.com/acme/widgets/', 'https://api.acme.ghe.com', 'https://api.acme.ghe.com/graphql'],
  ['git@git.example.com:acme/widgets', 'https://git.example.com/api/v3', 'https://git.example.com/api/graphql'],
])('the remote %s implies its API', (url, restUrl, graphqlUrl) => {
  expect(locate({ name: 'origin', url }, {})).toMatchObject({ owner: 'acme', repo: 'widgets', restUrl, graphqlUrl });
});

test('a remote on another forge, or on disk, is refused', () => {
  expect(() => locate({ name: 'origin', url: 'git@gitlab.com:a/b.git' }, {})).toThrow('not GitHub');
  expect(() => locate({ name: 'origin', url: '/srv/b.git' }, {})).toThrow('names no GitHub repository');
});

describe('reading', () => {
  test('follows every page of threads and comments through limits and broken answers, on Enterprise paths', async () => {
    const { github, api } = await connect({ enterprise: true });
    const pull = github.openPullRequest({ head: 'feat/x' });
    for (let n = 0; n < 130; n++) pull.thread(`finding ${n}`);
    for (let n = 0; n < 150; n++) pull.reply(pull.threads[120], `reply ${n}`);
    github.fail(/Threads/, FAULTS.graphqlLimit(-1, { type: 'RATE_LIMIT', code: 'graphql_rate_limit' }), { skip: 1 });
    github.fail(/MoreComments/, FAULTS.cutShort);
    github.fail(/Reviews/, FAULTS.droppedConnection);
    github.fail(/Conversation/, FAULTS.secondaryLimit);
    const { threads } = await readDiscussion(api, 1);
    expect(threads).toHaveLength(130);
    expect(threads[120].comments.map(({ body }) => body)).toEqual(pull.threads[120].comments.map(({ body }) => body));

    github.fail(/Threads/, FAULTS.partialData);
    await expect(readDiscussion(api, 1)).rejects.toThrow('One field could not be loaded');
  });
});

describe('writing', () => {
  test('a write whose answer was lost is found, not repeated; one that never arrived is sent again', async () => {
    const { github, api } = await connect();
    const pull = github.openPullRequest({ head: 'feat/x' });
    const thread = pull.thread('finding');
    github.fail(/POST .*replies/, FAULTS.storedThenBadGateway);
    await replyInThread(api, 1, (await readDiscussion(api, 1)).threads[0], { text: 'Done', markers: ['a'] });
    expect(pull.ownComments(thread)).toEqual(['Done\n\n<!-- roundfix:a -->']);

    github.fail(/POST \/issues/, FAULTS.badGateway);
    await postComment(api, 1, { text: 'x'.repeat(70_000), markers: ['b'] });
    expect(pull.ownComments()).toEqual([expect.stringMatching(/x…\n\n<!-- roundfix:b -->$/)]);
  });

  test('a pull request is opened once, and squashed once, at the expected head only', async () => {
    const { github, api, sha } = await connect();
    const draft = { head: 'feat/x', base: 'main', title: 'Change', body: '' };
    github.fail(/POST \/pulls|PUT/, FAULTS.storedThenBadGateway);
    const { number } = await openPullRequest(api, draft);
    expect((await openPullRequest(api, draft)).number).toBe(number);
    expect(await readPullRequest(api, number)).toMatchObject({ headSha: sha, mergeable: 'MERGEABLE' });

    expect(await mergePullRequest(api, number, { method: 'squash', sha: github.tip('main') })).toEqual({
      kind: 'head-moved',
    });
    github.fail(/PUT/, FAULTS.storedThenBadGateway);
    const merged = await mergePullRequest(api, number, { method: 'squash', sha });
    expect(merged).toEqual({ kind: 'merged', commit: github.tip('main') });
    expect(await mergePullRequest(api, number, { method: 'squash', sha })).toEqual(merged);
    expect(await findPullRequest(api, 'feat/x')).toMatchObject({ state: 'MERGED', mergeCommit: merged.commit });
    expect(github.git('log', '--format=%s', 'main')).toBe('Change (#1)\ninitial');
  });
});

test('CI is judged from all of its checks, and never from a review bot or from silence', async () => {
  const { github, api, sha } = await connect();
  const workflows = [{ path: '.github/workflows/ci.yml', isConditional: true }];
  const judge = (checks, graceMs = 0) => {
    github.checks = checks;
    github.polls = {};
    return waitForCi(api, sha, { pollMs: 1, graceMs, timeoutMs: 60_000, signal }, { workflows });
  };
  const green = (name) => ({ name, conclusion: 'success' });
  const red = { name: 'unit', conclusion: 'failure', log: 'expected 2' };
  expect((await judge(() => [{ name: 'CodeRabbit', state: 'success' }])).state).toBe('none');
  expect((await judge(() => [{ name: 'ci', conclusion: 'action_required' }])).state).toBe('awaiting-approval');
  expect((await judge((_, polls) => (polls < 2 ? [] : [green('ci')]), 60_000)).state).toBe('passed');

  const { failed } = await judge(() => [...Array.from({ length: 120 }, (_, n) => green(`job ${n}`)), red]);
  expect(await readCiLogs(api, sha, failed)).toEqual([{ name: 'unit', text: 'expected 2' }]);
  expect(github.logAuthorizations).toEqual([undefined]);

  github.fail(/actions\/runs/, FAULTS.noSuchRoute);
  expect(await readCiLogs(api, sha, failed)).toEqual([{ name: 'unit', text: 'expected 2' }]);
  github.fail(/logs|annotations/, FAULTS.notImplemented, { times: 2 });
  expect((await readCiLogs(api, sha, [{ ...failed[0], report: '1 failed' }]))[0].text).toMatch(/CI log.*\n1 failed\n/);

  github.denied.add('checks:read');
  expect(await judge(() => [red])).toMatchObject({ state: 'failed', why: 'unit' });
  github.denied.add('actions:read');
  expect(await judge(() => [green('ci')])).toMatchObject({
    state: 'unreadable',
    why: expect.stringContaining('Checks: read'),
  });
});
