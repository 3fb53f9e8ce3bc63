import { expect, test } from 'vitest';
import { openProject } from '../../src/engine/project.ts';
import { readBranchRules } from '../../src/github/branch-rules.ts';
import { waitForCi } from '../../src/github/ci.ts';
import { connectGitHub } from '../../src/github/connect.ts';
import { expectedWorkflows } from '../../src/github/expected-workflows.ts';
import { waitWithRerun } from '../../src/github/rerun.ts';
import { FAULTS } from '../support/github/faults.ts';
import { APP_IDS } from '../support/github/rest-checks.ts';
import { RULES } from '../support/github/rules.ts';
import { startGitHub } from '../support/github/server.ts';
import { repository } from '../support/scratch.ts';

const { signal } = new AbortController();
const LONG = 120_000;
const job = (name, conclusion, rest = {}) => ({ name, conclusion, ...rest });
const SIGNED = { name: 'dco', state: 'success' };
const expecting = (...names) => names.map((name) => ({ path: `.github/workflows/${name}.yml`, isConditional: false }));

async function connect() {
  const project = repository();
  const github = await startGitHub(project);
  const place = { cwd: project.dir, env: project.env };
  const { api } = await connectGitHub(place, { ...place, signal, note() {} });
  const judge = (checks, expected = {}, { wait = waitForCi, ...patience } = {}) => {
    Object.assign(github, { checks, polls: {}, reruns: {}, knownChecks: new Map() });
    return wait(api, github.tip('main'), { pollMs: 1, graceMs: 0, timeoutMs: LONG, signal, ...patience }, expected);
  };
  return { github, api, judge };
}

test('green is no answer while a workflow, a required check or anything unforeseen may still come', async () => {
  const { judge } = await connect();
  const late = (early, then) => (_, polls) => (polls < 3 ? early : [...early, then]);
  const lint = job('lint', 'success');
  const failure = { state: 'failed', why: 'unit' };
  const red = job('unit', 'failure');
  expect(await judge(late([lint], red), { workflows: expecting('lint', 'unit') }, { graceMs: LONG })).toMatchObject(
    failure,
  );
  expect(await judge(late([SIGNED], red), {}, { graceMs: LONG })).toMatchObject(failure);
  expect(await judge(late([lint], red), { required: [{ name: 'unit' }] })).toMatchObject(failure);
  expect(await judge(late([lint], red), { workflows: expecting('lint') }, { quietMs: LONG })).toMatchObject(failure);

  const once = { graceMs: LONG, pause: () => Promise.reject(new Error('there was nothing to wait for')) };
  expect((await judge(() => [lint], { workflows: expecting('lint') }, once)).state).toBe('passed');
  expect((await judge(() => [SIGNED], { workflows: expecting('unit') })).state).toBe('none');
});

test("a required check must come from its app, and may be a review bot's", async () => {
  const { judge } = await connect();
  const required = [{ name: 'unit', app: APP_IDS['github-actions'] }];
  expect(await judge(() => [job('unit', 'success', { app: 'other' })], { required }, { timeoutMs: 0 })).toMatchObject({
    state: 'pending',
    why: 'required, and not reported: unit',
  });
  expect((await judge(() => [job('unit', 'skipped')], { required })).state).toBe('passed');
  const reviewed = [job('unit', 'success'), { name: 'CodeRabbit', state: 'failure' }];
  expect((await judge(() => reviewed, { required: [{ name: 'CodeRabbit' }] })).state).toBe('failed');
});

test("only a workflow's newest run counts", async () => {
  const { judge } = await connect();
  const after = async (older, newer, event = 'pull_request') =>
    (await judge(() => [job('unit', older, { run: 1, event }), job('unit', newer, { run: 2 })])).state;
  expect(await after('cancelled', 'success')).toBe('passed');
  expect(await after('failure', 'success')).toBe('passed');
  expect(await after('cancelled', 'success', 'push')).toBe('passed');
  expect(await after('success', 'failure')).toBe('failed');
  expect(await after('failure', 'success', 'push')).toBe('failed');
  expect(await after('failure', 'skipped')).toBe('failed');
});

test('a failed job is run again once, when its workflow has ended', async () => {
  const { github, judge } = await connect();
  const RERUNS = /rerun-failed-jobs/;
  const rerun = (checks) => judge(checks, {}, { wait: waitWithRerun });
  github.fail(RERUNS, FAULTS.storedThenBadGateway);
  const flaky = (_, polls, reruns) => [
    job('unit', reruns > 0 ? 'success' : 'failure'),
    job('e2e', reruns > 1 ? 'success' : polls > 2 ? 'timed_out' : null),
  ];
  expect(await rerun(flaky)).toMatchObject({ state: 'passed', firstFailure: 'unit, e2e' });
  expect((await rerun(() => [job('unit', 'failure')])).state).toBe('failed');
  expect((await rerun(() => [job('unit', 'failure'), { name: 'jenkins', state: 'error' }])).state).toBe('failed');
  expect(github.count(RERUNS)).toBe(3);

  github.denied.add('actions:write');
  expect((await rerun(() => [job('unit', 'failure')])).refusal).toContain('Actions: write');
});

test('a branch takes a push unless a rule bars every new commit', async () => {
  const { github, api } = await connect();
  const takes = async (rules, classic) => {
    Object.assign(github, { rules: { main: rules }, protection: { main: classic } });
    return (await readBranchRules(api, 'main')).takesPushes;
  };
  expect(await takes([RULES.noForcePush, RULES.linearHistory, { type: 'deletion' }])).toBe(true);
  expect(await takes([], { linear: true })).toBe(true);
  expect(await takes([RULES.noForcePush, { type: 'update' }])).toBe(false);
  expect(await takes([RULES.checks(['unit'])])).toBe(false);
  expect(await takes([RULES.noForcePush], { approvals: 1 })).toBe(false);
  expect(await takes([], { checks: ['unit'] })).toBe(false);
  github.fail(/Protection/, FAULTS.forbidden);
  expect(await takes([], {})).toBe(false);
});

test('the workflows that a pull request starts are read from its commit', async () => {
  const triggers = {
    word: 'pull_request',
    list: '[workflow_dispatch, push]',
    empty: '{ pull_request: }',
    filtered: '{ pull_request: { paths: [src/**] } }',
    glob: '{ push: { branches: ["**", "!main"] } }',
    broken: '{',
    'no-main': '{ push: { branches: [main] } }',
    'no-tags': '{ push: { tags: [v*] } }',
    'no-base': '{ pull_request: { branches-ignore: main } }',
    'no-closed': '{ pull_request_target: { types: [closed] } }',
    'no-timer': '{ schedule: [{ cron: "0 0 * * *" }] }',
  };
  const files = Object.entries(triggers).map(([name, on]) => [`.github/workflows/${name}.yml`, `on: ${on}\n`]);
  const { dir, env } = repository(Object.fromEntries(files));
  const { objects } = (await openProject({ cwd: dir, env, signal, note() {} })).repository;
  const found = await expectedWorkflows(objects, 'HEAD', { head: 'feat/x', base: 'main' });
  expect(found.map(({ path, isConditional }) => path.slice(18, -4) + (isConditional ? '?' : ''))).toEqual([
    'broken',
    'empty',
    'filtered?',
    'glob',
    'list',
    'word',
  ]);
});
