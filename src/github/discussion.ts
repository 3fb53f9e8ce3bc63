import type { GitHubApi } from './api.ts';
import { GitHubError, type Purpose } from './failure.ts';
import { READ_PULLS } from './pull-requests.ts';

export interface Actor {
  __typename: string;
  /** In GraphQL a bot's login has no `[bot]`, so only `__typename` tells it from a person of the same name. */
  login: string;
}

/** What a thread's comment, a review and a conversation comment all have. */
export interface Post {
  id: string;
  /** The id that the REST API knows it by. An older server gives it as a number. */
  fullDatabaseId: string | number;
  url: string;
  body: string;
  isMinimized: boolean;
  viewerDidAuthor: boolean;
  /** Null for a deleted account. */
  author: Actor | null;
}

export interface Comment extends Post {
  createdAt: string;
}

export interface ThreadComment extends Comment {
  state: 'PENDING' | 'SUBMITTED';
  diffHunk: string;
  pullRequestReview: { id: string } | null;
}

export interface Thread {
  id: string;
  isResolved: boolean;
  isOutdated: boolean;
  path: string;
  subjectType?: 'LINE' | 'FILE';
  diffSide: 'LEFT' | 'RIGHT';
  line: number | null;
  originalLine: number | null;
  comments: ThreadComment[];
}

export interface Review extends Post {
  state: 'PENDING' | 'COMMENTED' | 'APPROVED' | 'CHANGES_REQUESTED' | 'DISMISSED';
  submittedAt: string | null;
  commit: { oid: string } | null;
}

/** All that was said on a pull request, oldest first. */
export interface Discussion {
  threads: Thread[];
  reviews: Review[];
  comments: Comment[];
}

interface Page<T> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: (T | null)[];
}

const POST = 'id fullDatabaseId url body isMinimized viewerDidAuthor author { __typename login }';
const page = (fields: string): string => `{ pageInfo { hasNextPage endCursor } nodes { ${fields} } }`;
const THREAD_COMMENTS = page(`${POST} createdAt state diffHunk pullRequestReview { id }`);
const MORE_COMMENTS = `query MoreComments($thread: ID!, $after: String) {
  node(id: $thread) { ... on PullRequestReviewThread { comments(first: 100, after: $after) ${THREAD_COMMENTS} } }
}`;
const LISTS = {
  reviewThreads: {
    name: 'Threads',
    fields: `id isResolved isOutdated path subjectType diffSide line originalLine comments(first: 20) ${THREAD_COMMENTS}`,
  },
  reviews: { name: 'Reviews', fields: `${POST} state submittedAt commit { oid }` },
  comments: { name: 'Conversation', fields: `${POST} createdAt` },
};

/** Empty for a draft review. */
export function timeOf(post: Review | Comment): string {
  return 'submittedAt' in post ? (post.submittedAt ?? '') : post.createdAt;
}

export async function readDiscussion(api: GitHubApi, pr: number): Promise<Discussion> {
  // Reviews come first, so that the threads of any review that we see are seen too.
  const [reviews, comments] = await Promise.all([readList<Review>(api, pr, 'reviews'), readConversation(api, pr)]);
  const threads: Thread[] = [];
  type Listed = Omit<Thread, 'comments'> & { comments: Page<ThreadComment> };
  for (const thread of await readList<Listed>(api, pr, 'reviewThreads')) {
    threads.push({ ...thread, comments: await readThreadComments(api, thread.id, thread.comments) });
  }
  return { threads, reviews, comments };
}

export function readConversation(api: GitHubApi, pr: number): Promise<Comment[]> {
  return readList(api, pr, 'comments');
}

export function readThreadComments(
  api: GitHubApi,
  thread: string,
  first?: Page<ThreadComment>,
): Promise<ThreadComment[]> {
  const purpose = { to: `read the comments of thread ${thread}`, needs: READ_PULLS };
  type Answer = { node: { comments: Page<ThreadComment> } | null };
  return allPages(purpose, async (after) =>
    first && after === null
      ? first
      : (await api.graphql<Answer>(purpose, MORE_COMMENTS, { thread, after })).node?.comments,
  );
}

function readList<T>(api: GitHubApi, pr: number, list: keyof typeof LISTS): Promise<T[]> {
  const { name, fields } = LISTS[list];
  const purpose = { to: `read the ${name.toLowerCase()} of pull request #${pr}`, needs: READ_PULLS };
  const query = `query ${name}($owner: String!, $repo: String!, $pr: Int!, $after: String) {
    repository(owner: $owner, name: $repo) { pullRequest(number: $pr) { ${list}(first: 100, after: $after) ${page(fields)} } }
  }`;
  type Answer = { repository: { pullRequest: Record<string, Page<T>> | null } | null };
  return allPages(purpose, async (after) => {
    const { repository } = await api.query<Answer>(purpose, query, { pr, after });
    return repository?.pullRequest?.[list];
  });
}

/** A list with a page missing would pass for a shorter one, so it is an error. */
async function allPages<T>(
  purpose: Purpose,
  read: (after: string | null) => Promise<Page<T> | undefined>,
): Promise<T[]> {
  const items: T[] = [];
  for (let after: string | null = null; ; ) {
    const found = await read(after);
    if (!found?.nodes) throw new GitHubError(purpose, { message: 'a page is missing' });
    items.push(...found.nodes.filter((node) => node !== null));
    const { hasNextPage, endCursor }: Page<T>['pageInfo'] = found.pageInfo;
    if (!hasNextPage) return items;
    if (endCursor === null || endCursor === after) throw new GitHubError(purpose, { message: 'the pages do not end' });
    after = endCursor;
  }
}
