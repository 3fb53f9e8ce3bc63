import type { GitHubApi } from './api.ts';
import { type Post, readConversation, readThreadComments, type Thread } from './discussion.ts';
import { GitHubError } from './failure.ts';
import { hiddenComments } from './findings/markup.ts';
import { WRITE_PULLS } from './pull-requests.ts';

/** A comment of ours. Its hidden markers are how a later command knows that it was made. */
interface MarkedText {
  text: string;
  /** What goes between `<!-- roundfix:` and `-->`. The first tells this comment from all others. */
  markers: readonly [string, ...string[]];
}

const MARKER_PREFIX = 'roundfix:';
const LONGEST_TEXT = 60_000;
const RESOLVE = `mutation Resolve($thread: ID!) {
  resolveReviewThread(input: { threadId: $thread }) { thread { id isResolved } }
}`;

/** The markers in a comment, but not those that it quotes. Anyone can type one: only `viewerDidAuthor` proves it ours. */
export function markersOf({ body }: Pick<Post, 'body'>): string[] {
  if (!body.includes(MARKER_PREFIX)) return [];
  return hiddenComments(body).flatMap((text) =>
    text.startsWith(MARKER_PREFIX) ? text.slice(MARKER_PREFIX.length) : [],
  );
}

/** The newest post of ours that has a marker which starts with `key`. */
export function findOwn<T extends Post>(posts: readonly T[], key: string): T | undefined {
  return posts.findLast((post) => post.viewerDidAuthor && markersOf(post).some((marker) => marker.startsWith(key)));
}

export function hasOwn(posts: readonly Post[], marker: string): boolean {
  return posts.some((post) => post.viewerDidAuthor && markersOf(post).includes(marker));
}

/** Goes through REST, because GraphQL hides a reply in the viewer's draft review and calls that success. */
export async function replyInThread(api: GitHubApi, pr: number, thread: Thread, reply: MarkedText): Promise<void> {
  await api.write({
    to: `reply in the thread on ${thread.path}`,
    needs: WRITE_PULLS,
    method: 'POST',
    path: `/pulls/${pr}/comments/${thread.comments[0]?.fullDatabaseId}/replies`,
    body: { body: bodyOf(reply) },
    findResult: async () => findOwn(await readThreadComments(api, thread.id), reply.markers[0]),
  });
}

export async function resolveThread(api: GitHubApi, thread: Thread): Promise<void> {
  const purpose = { to: `resolve the thread on ${thread.path}`, needs: `Contents: write (besides ${WRITE_PULLS})` };
  type Answer = { resolveReviewThread: { thread: { isResolved: boolean } | null } | null };
  const { resolveReviewThread } = await api.graphql<Answer>(purpose, RESOLVE, { thread: thread.id });
  if (!resolveReviewThread?.thread?.isResolved)
    throw new GitHubError(purpose, { status: 200, message: 'it stays open' });
}

/** Adds a comment to the conversation, and returns its REST id. */
export async function postComment(api: GitHubApi, pr: number, comment: MarkedText): Promise<string> {
  const { id } = await api.write<{ id: number | string }>({
    to: `comment on pull request #${pr}`,
    needs: WRITE_PULLS,
    method: 'POST',
    path: `/issues/${pr}/comments`,
    body: { body: bodyOf(comment) },
    async findResult() {
      const posted = findOwn(await readConversation(api, pr), comment.markers[0]);
      return posted && { id: posted.fullDatabaseId };
    },
  });
  return String(id);
}

export async function editComment(api: GitHubApi, id: Post['fullDatabaseId'], comment: MarkedText): Promise<void> {
  const purpose = { to: `edit comment ${id}`, needs: WRITE_PULLS };
  await api.write({ ...purpose, method: 'PATCH', path: `/issues/comments/${id}`, body: { body: bodyOf(comment) } });
}

function bodyOf({ text, markers }: MarkedText): string {
  const kept = text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
  return [`${kept.trimEnd()}\n`, ...markers.map((marker) => `<!-- ${MARKER_PREFIX}${marker} -->`)].join('\n');
}
