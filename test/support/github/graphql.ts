import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSchema, execute, GraphQLError, parse, validate } from 'graphql';
import { PACKAGE } from '../scratch.ts';
import { VIEWER } from './accounts.ts';

const SDL = join(PACKAGE, 'node_modules/@octokit/graphql-schema/schema.graphql');
const documents = new Map();
let schema = null;

/** Runs a request against GitHub's published schema. As on GitHub, errors are part of a 200 answer. */
export async function answerGraphql(github, { query, variables }) {
  schema ??= buildSchema(readFileSync(SDL, 'utf8'), { assumeValid: true, noLocation: true });
  if (!documents.has(query)) documents.set(query, { document: parse(query), invalid: validate(schema, parse(query)) });
  const { document, invalid } = documents.get(query);
  const lacked = github.lackedFields.filter((field) => new RegExp(`\\b${field}\\b(?!:)`).test(query));
  if (lacked.length > 0)
    return { errors: lacked.map((field) => ({ message: `Field '${field}' doesn't exist on type 'T'` })) };
  if (invalid.length > 0) return { errors: invalid };
  const { data, errors } = await execute({ schema, document, variableValues: variables, rootValue: root(github) });
  return { data, errors: errors?.map(({ message, path, extensions }) => ({ type: extensions.type, path, message })) };
}

function fail(type, message) {
  throw new GraphQLError(message, { extensions: { type } });
}

const connection =
  (items, shape) =>
  ({ first, after }) => {
    if (!(first >= 1 && first <= 100)) fail('EXCESSIVE_PAGINATION', '`first` must be between 1 and 100.');
    const start = after ? Number(atob(after)) : 0;
    const end = Math.min(start + first, items.length);
    return {
      totalCount: items.length,
      pageInfo: { hasNextPage: end < items.length, endCursor: end > start ? btoa(String(end)) : null },
      nodes: items.slice(start, end).map(shape),
    };
  };

const actor = (account) => account && { __typename: account.type, login: account.login, databaseId: account.id };

const post = (item) => ({
  ...item,
  fullDatabaseId: String(item.databaseId),
  author: actor(item.author),
  authorAssociation: item.association ?? 'NONE',
  viewerDidAuthor: item.author === VIEWER,
});

const thread = (item) => ({
  __typename: 'PullRequestReviewThread',
  ...item,
  line: item.isOutdated ? null : item.line,
  comments: connection(item.comments, (comment) => ({ ...post(comment), pullRequestReview: comment.review })),
});

const review = (item) => ({
  ...post(item),
  submittedAt: item.state === 'PENDING' ? null : item.createdAt,
  commit: { oid: item.commit },
});

function pullRequest(github, pull) {
  if (pull.isInMergeQueue) github.inMergeQueue(pull);
  let known = null;
  const mergeable = () => {
    known ??= { value: pull.readMergeable() };
    return known.value;
  };
  return {
    ...pull,
    id: `PR_${pull.number}`,
    url: pull.url,
    headRefName: pull.head,
    headRefOid: () => pull.headSha,
    baseRefName: pull.base,
    isCrossRepository: pull.fork !== undefined,
    headRepository: { nameWithOwner: pull.fork ?? github.repository, defaultBranchRef: { name: 'main' } },
    mergeable: () => ({ true: 'MERGEABLE', false: 'CONFLICTING', null: 'UNKNOWN' })[mergeable()],
    mergeStateStatus: () =>
      ({ true: pull.blocked ? 'BLOCKED' : pull.isBehind ? 'BEHIND' : 'CLEAN', false: 'DIRTY', null: 'UNKNOWN' })[
        mergeable()
      ],
    isMergeQueueEnabled: pull.isMergeQueueEnabled,
    timelineItems: ({ last }) => ({
      nodes: pull.removals.slice(-last).map((reason) => ({ __typename: 'RemovedFromMergeQueueEvent', reason })),
    }),
    reviewThreads: connection(pull.threads, thread),
    reviews: connection(pull.reviews, review),
    comments: connection(pull.comments, post),
  };
}

function root(github) {
  const need = (permission) => {
    if (github.denied.has(permission)) fail('FORBIDDEN', 'Resource not accessible by integration');
  };
  const findThread = (id) =>
    github.pulls.flatMap((pull) => pull.threads).find((item) => item.id === id) ??
    fail('NOT_FOUND', `Could not resolve to a node with the global id of '${id}'.`);
  const repository = {
    viewerPermission: github.viewerPermission,
    defaultBranchRef: { name: 'main' },
    squashMergeAllowed: github.mergeMethods.includes('squash'),
    mergeCommitAllowed: github.mergeMethods.includes('merge'),
    rebaseMergeAllowed: github.mergeMethods.includes('rebase'),
    ref({ qualifiedName }) {
      const classic = github.classicProtection(qualifiedName.replace('refs/heads/', ''));
      const { approvals: requiredApprovingReviewCount, linear: requiresLinearHistory = false } = classic ?? {};
      return { refUpdateRule: classic && { viewerCanPush: true, requiresLinearHistory, requiredApprovingReviewCount } };
    },
    pullRequest({ number }) {
      need('pulls:read');
      const pull = github.pulls.find((item) => item.number === number);
      if (!pull) fail('NOT_FOUND', `Could not resolve to a PullRequest with the number of ${number}.`);
      return pullRequest(github, pull);
    },
  };
  return {
    repository: ({ owner, name }) =>
      `${owner}/${name}` === github.repository
        ? repository
        : fail('NOT_FOUND', `Could not resolve to a Repository with the name '${owner}/${name}'.`),
    node: ({ id }) => thread(findThread(id)),
    enqueuePullRequest({ input }) {
      need('contents:write');
      const pull = github.pulls.find(({ number }) => input.pullRequestId === `PR_${number}`);
      if (pull.blocked || pull.isInMergeQueue) fail('UNPROCESSABLE', pull.blocked ?? 'It is already in the queue');
      if (input.expectedHeadOid !== github.tip(pull.head)) fail('UNPROCESSABLE', 'The head has changed');
      pull.isInMergeQueue = true;
      return { mergeQueueEntry: { id: `MQE_${pull.number}` } };
    },
    resolveReviewThread({ input }) {
      need('pulls:write');
      need('contents:write');
      return { thread: thread(Object.assign(findThread(input.threadId), { isResolved: true })) };
    },
  };
}
