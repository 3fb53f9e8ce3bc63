import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { MAINTAINER, OUTSIDER, VIEWER } from './accounts.ts';
import { answerGraphql } from './graphql.ts';
import { faultsOfAnswer, faultsOfRequest } from './openapi.ts';
import { PullRequest } from './pull-request.ts';
import { PULL_ROUTES, problem } from './rest.ts';
import { CHECK_ROUTES } from './rest-checks.ts';

/** GitHub on loopback, over a real bare repository. Its fields are the switches. */
class GitHub {
  repository = 'acme/widgets';
  token = 'test-token-0123456789';
  viewerPermission = 'WRITE';
  permissions = { [VIEWER.login]: 'write', [MAINTAINER.login]: 'write', [OUTSIDER.login]: 'read' };
  /** Permissions that the token lacks, such as `checks:read` or `contents:write`. */
  denied = new Set();
  /** GraphQL fields that the server is too old for. */
  lackedFields = [];
  /** Branches whose classic protection takes only pull requests. */
  protectedBranches = new Set();
  /** Classic protection by branch, in more detail: `{ checks, strict, linear, mergeQueue, approvals }`. */
  protection = {};
  mergeMethods = ['merge', 'squash', 'rebase'];
  /** Called each time that a pull request in the merge queue is read. It may `merge` or `dequeue` that. */
  inMergeQueue = (pull) => pull.merge('squash');
  /** Ruleset rules by branch. */
  rules = {};
  pulls = [];
  releases = [];
  /**
   * The checks on a commit, given how often they were polled and run again. `{ name, conclusion, log }` is an Actions
   * job, still running without a conclusion, in a run of its own: `workflow` and `event` describe that, and `run` tells
   * two runs of one job apart. `app` makes it another app's check run. `{ name, state }` is a commit status.
   */
  checks = (_sha, _polls, _reruns) => [];
  /** Called for each conversation comment that the client posts. */
  onComment = (_pull, _body) => {};
  /** Each request so far: `POST /issues/1/comments`, or `graphql Threads`. */
  requests = [];
  /** The `authorization` header of each request to the second origin, which serves logs. */
  logAuthorizations = [];
  /** Where a REST request or answer departed from GitHub's OpenAPI description. Any of these fails the test. */
  violations = new Set();
  faults = [];
  reruns = {};
  polls = {};
  knownChecks = new Map();
  lastId = 2 ** 32;
  lastTime = 0;

  constructor(scratch) {
    this.scratch = scratch;
    this.bare = join(scratch.outside, 'remote.git');
  }

  nextId() {
    return ++this.lastId;
  }

  /** A second later at each call, since GitHub's times have no finer grain. */
  now() {
    this.lastTime = Math.max(this.lastTime + 1, Math.floor(Date.now() / 1000));
    return new Date(this.lastTime * 1000).toISOString().replace('.000', '');
  }

  git(...args) {
    return execFileSync('git', args, {
      cwd: this.bare,
      env: this.scratch.env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  }

  tip(branch) {
    return this.git('for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`) || undefined;
  }

  /** The merged tree; undefined for a conflict. */
  mergeTree(base, head) {
    try {
      return this.git('merge-tree', '--write-tree', base, head);
    } catch {
      return undefined;
    }
  }

  classicProtection(branch) {
    return this.protection[branch] ?? (this.protectedBranches.has(branch) ? { approvals: 1 } : undefined);
  }

  rulesOn(branch, type) {
    return (this.rules[branch] ?? []).filter((rule) => rule.type === type);
  }

  openPullRequest(fields) {
    this.pulls.push(new PullRequest(this, { number: this.pulls.length + 1, ...fields }));
    return this.pulls.at(-1);
  }

  /** Makes the remote refuse pushes, or take them again. */
  refusePushes(refuse = true) {
    const hook = '#!/bin/sh\necho "pushes are closed" >&2\nexit 1\n';
    this.scratch.write({ [join(this.bare, 'hooks/pre-receive')]: refuse ? hook : null });
  }

  /** Hands requests that match `pattern` to `fault`: one of FAULTS, or any function that is given `serve`. */
  fail(pattern, fault, { times = 1, skip = 0 } = {}) {
    this.faults.push({ pattern, fault, times, skip });
  }

  count(pattern) {
    return this.requests.filter((label) => pattern.test(label)).length;
  }

  async answer(incoming, prefix) {
    const url = new URL(incoming.url, this.url);
    const body = JSON.parse((await text(incoming)) || '{}');
    const isGraphql = url.pathname === `${prefix.replace('/v3', '')}/graphql`;
    const path = decodeURIComponent(url.pathname).replace(`${prefix}/repos/${this.repository}`, '');
    const label = isGraphql ? `graphql ${/^\w+ (\w+)/.exec(body.query)?.[1]}` : `${incoming.method} ${path}`;
    this.requests.push(label);
    if (incoming.headers.authorization?.split(' ')[1] !== this.token) return problem(401, 'Bad credentials');
    const query = Object.fromEntries(url.searchParams);
    const rest = { method: incoming.method, path: url.pathname.slice(prefix.length), query, body };
    for (const fault of isGraphql ? [] : faultsOfRequest(rest)) this.violations.add(fault);
    const serve = async () => {
      if (isGraphql) return { body: await answerGraphql(this, body) };
      const answer = this.route(label, { url, body });
      for (const fault of faultsOfAnswer(rest, answer)) this.violations.add(fault);
      return answer;
    };
    const fault = this.faults.find((item) => item.pattern.test(label) && item.skip-- <= 0 && item.times-- > 0);
    return fault ? fault.fault(serve) : serve();
  }

  route(label, request) {
    const [pattern, permission, handle] = [...PULL_ROUTES, ...CHECK_ROUTES].find(([route]) => route.test(label)) ?? [];
    if (!handle) return problem(404, 'Not Found');
    if (this.denied.has(permission)) return problem(403, 'Resource not accessible by integration');
    if (request.body.body?.length > 65_536) return problem(422, 'Body is too long (maximum is 65536 characters)');
    return handle(this, request, ...pattern.exec(label).slice(1));
  }
}

async function listen(onClose, handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onClose(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Starts GitHub for the length of the current test. The scratch repository's branches are pushed to it as `origin`,
 * and the scratch environment is pointed at it. `enterprise` serves the API under Enterprise Server's paths.
 */
export async function startGitHub(scratch, { enterprise = false, onClose = onTestFinished } = {}) {
  const github = new GitHub(scratch);
  const prefix = enterprise ? '/api/v3' : '';
  onClose(() => assert.deepEqual([...github.violations], []));
  github.url = await listen(onClose, async (incoming, response) => {
    const answer = await github.answer(incoming, prefix).catch((error) => problem(400, error.stack));
    if (answer.drop) return incoming.socket.destroy();
    const content = answer.text ?? JSON.stringify(answer.body ?? {});
    const etag = `"${createHash('sha1').update(content).digest('hex')}"`;
    if (incoming.headers['if-none-match'] === etag) return response.writeHead(304).end();
    response
      .writeHead(answer.status ?? 200, { 'content-type': 'application/json', etag, ...answer.headers })
      .end(content);
  });
  github.logsUrl = await listen(onClose, (incoming, response) => {
    github.logAuthorizations.push(incoming.headers.authorization);
    const check = [...github.knownChecks.values()].find(({ id }) => incoming.url === `/${id}`);
    response.writeHead(200, { 'content-type': 'text/plain' }).end(check?.log ?? '');
  });
  scratch.sh(`git init -q --bare --template= ../remote.git
    git remote add origin "$SCRATCH/remote.git"
    git push -q -u origin --all`);
  Object.assign(scratch.env, {
    GITHUB_API_URL: github.url + prefix,
    GITHUB_REPOSITORY: github.repository,
    GH_TOKEN: github.token,
  });
  return github;
}
