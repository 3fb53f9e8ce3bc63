import { VIEWER } from './accounts.ts';

export const problem = (status, message) => ({ status, body: { message } });
const NOT_FOUND = problem(404, 'Not Found');

/** One page of a list, wrapped in an object under `key` where the route does that. */
export function page({ url }, items, key = undefined, extra = {}) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), 100);
  const number = Number(url.searchParams.get('page') ?? 1);
  const shown = items.slice((number - 1) * size, number * size);
  const next = new URL(url);
  next.searchParams.set('page', String(number + 1));
  return {
    headers: number * size < items.length ? { link: `<${next}>; rel="next"` } : {},
    body: key ? { total_count: items.length, [key]: shown, ...extra } : shown,
  };
}

const restPull = (pull) => ({
  number: pull.number,
  html_url: pull.url,
  title: pull.title,
  state: pull.state === 'OPEN' ? 'open' : 'closed',
  merged_at: pull.state === 'MERGED' ? pull.github.now() : null,
  merge_commit_sha: pull.mergeCommit ?? null,
  head: { ref: pull.head, sha: pull.headSha },
  base: { ref: pull.base },
});

const restComment = ({ databaseId, id, url, body, author }) => ({
  id: databaseId,
  node_id: id,
  html_url: url,
  body,
  user: { login: author.restLogin, type: author.type },
});

const withPull =
  (handle) =>
  (github, request, number, ...rest) => {
    const pull = github.pulls.find((item) => item.number === Number(number));
    return pull ? handle(pull, request, ...rest) : NOT_FOUND;
  };

function listPulls(github, request) {
  const { head, state = 'open' } = Object.fromEntries(request.url.searchParams);
  const owner = github.repository.split('/')[0];
  const pulls = github.pulls.filter((pull) => !head || head === `${owner}:${pull.head}`).map(restPull);
  return page(request, pulls.filter((pull) => state === 'all' || pull.state === state).reverse());
}

function createPull(github, { body }) {
  if (!github.tip(body.head) || !github.tip(body.base)) return problem(422, 'Validation Failed: no such branch');
  if (github.pulls.some((pull) => pull.head === body.head && pull.state === 'OPEN')) {
    return problem(422, `A pull request already exists for ${body.head}.`);
  }
  return { status: 201, body: restPull(github.openPullRequest(body)) };
}

function mergePull(pull, { body }) {
  const { merge_method: method = 'merge', commit_title: title, commit_message: message } = body;
  if (pull.state !== 'OPEN' || pull.blocked) return problem(405, pull.blocked ?? 'Pull Request is not mergeable');
  if (body.sha && body.sha !== pull.github.tip(pull.head))
    return problem(409, 'Head branch was modified. Review and try the merge again.');
  if (pull.isMergeQueueEnabled) return problem(405, 'Changes must be made through the merge queue');
  if (!pull.allows(method)) return problem(405, `The merge method ${method} is not allowed on this repository.`);
  if (pull.isBehind) return problem(405, 'Head branch is out of date');
  const sha = pull.merge(method, title, message);
  if (!sha) return problem(405, 'Pull Request is not mergeable');
  return { body: { sha, merged: true, message: 'Pull Request successfully merged' } };
}

function reply(pull, { body }, id) {
  const thread = pull.threads.find(({ comments }) => comments[0].databaseId === Number(id));
  if (!thread) return NOT_FOUND;
  if (pull.hasDraftReview) return problem(422, 'user_id can only have one pending review per pull request');
  const review = pull.review('', { author: VIEWER });
  return { status: 201, body: restComment(pull.reply(thread, body.body, { author: VIEWER, review })) };
}

function comment(pull, { body }) {
  const posted = pull.comment(body.body, { author: VIEWER });
  pull.github.onComment(pull, body.body);
  return { status: 201, body: restComment(posted) };
}

function editComment(github, { body }, id) {
  const found = github.pulls.flatMap((pull) => pull.comments).find(({ databaseId }) => databaseId === Number(id));
  return found ? { body: restComment(Object.assign(found, body, { lastEditedAt: github.now() })) } : NOT_FOUND;
}

function reactions(pull, request) {
  const shape = ({ author, createdAt }) => ({
    content: '+1',
    created_at: createdAt,
    user: { login: author.restLogin },
  });
  return page(request, pull.thumbsUp.map(shape));
}

const permission = (github, _, login) =>
  github.permissions[login] ? { body: { permission: github.permissions[login] } } : NOT_FOUND;

function branch(github, _, name) {
  if (!github.tip(name)) return NOT_FOUND;
  const classic = github.classicProtection(name);
  const contexts = classic?.checks ?? [];
  const required_status_checks = {
    enforcement_level: contexts.length > 0 ? 'non_admins' : 'off',
    contexts,
    checks: contexts.map((context) => ({ context, app_id: null })),
  };
  // Any ruleset makes a branch `protected`.
  const isProtected = classic !== undefined || github.rules[name]?.length > 0;
  const protection = { enabled: classic !== undefined, required_status_checks };
  return { body: { name, commit: { sha: github.tip(name) }, protected: isProtected, protection } };
}

function repository({ repository: full_name, mergeMethods, viewerPermission }) {
  const [allow_squash_merge, allow_merge_commit, allow_rebase_merge] = ['squash', 'merge', 'rebase'].map((method) =>
    viewerPermission === 'ADMIN' ? mergeMethods.includes(method) : undefined,
  );
  return { body: { full_name, allow_squash_merge, allow_merge_commit, allow_rebase_merge } };
}

const rules = (github, request, name) => page(request, github.rules[name] ?? []);

/** Each route's pattern, the permission that it takes, and its handler. */
export const PULL_ROUTES = [
  [/^GET $/, 'metadata:read', repository],
  [/^GET \/releases$/, 'contents:read', (github, request) => page(request, github.releases)],
  [/^GET \/pulls$/, 'pulls:read', listPulls],
  [/^POST \/pulls$/, 'pulls:write', createPull],
  [/^GET \/pulls\/(\d+)$/, 'pulls:read', withPull((pull) => ({ body: restPull(pull) }))],
  [/^PUT \/pulls\/(\d+)\/merge$/, 'contents:write', withPull(mergePull)],
  [/^POST \/pulls\/(\d+)\/comments\/(\d+)\/replies$/, 'pulls:write', withPull(reply)],
  [/^POST \/issues\/(\d+)\/comments$/, 'pulls:write', withPull(comment)],
  [/^PATCH \/issues\/comments\/(\d+)$/, 'pulls:write', editComment],
  [/^GET \/issues\/(\d+)\/reactions$/, 'pulls:read', withPull(reactions)],
  [/^GET \/collaborators\/([^/]+)\/permission$/, 'metadata:read', permission],
  [/^GET \/branches\/(.+)$/, 'contents:read', branch],
  [/^GET \/rules\/branches\/(.+)$/, 'metadata:read', rules],
];
