import { sha256 } from '../../system/digest.ts';
import { fence, stripControls } from '../../system/text.ts';
import { markersOf } from '../comments.ts';
import type { Actor, Comment, Post, Review, Thread, ThreadComment } from '../discussion.ts';
import { withoutFixCommand } from '../fix-command.ts';
import { type Remark, readRemark } from './comment.ts';
import type { Severity } from './severity.ts';

/** One thing that a reviewer asks for. */
export interface PullRequestFinding {
  title: string;
  comment: string;
  file: string;
  line: number;
  severity: Severity;
  author: string;
  url: string;
  sourceRef: string;
  reviewHash: string;
  /** The newest reply by a member, which makes it a new question. */
  revision?: string;
  reviewId?: string;
  submittedAt?: string;
  /** Missing for a finding in the body of a review or comment. */
  thread?: Thread;
  /** The finding of an earlier review that this one raises again. */
  repeats?: PullRequestFinding;
}

/** Drafts, hidden comments, dismissed reviews and Roundfix's own comments ask for nothing. */
export function isLive(post: Post & { state?: string }): boolean {
  const withdrawn = post.isMinimized || post.state === 'PENDING' || post.state === 'DISMISSED';
  return !withdrawn && markersOf(post).length === 0;
}

export function postRef(post: Review | Comment): string {
  return `${'state' in post ? 'review' : 'comment'}:${post.id}`;
}

export function fromPost(
  post: Post,
  remark: Remark,
  sourceRef: string,
  review: Review | undefined,
): PullRequestFinding {
  return {
    title: remark.title,
    comment: remark.text,
    severity: remark.severity,
    file: '',
    line: 0,
    author: nameOf(post.author),
    url: post.url,
    sourceRef,
    reviewHash: sha256(post.body),
    reviewId: review?.fullDatabaseId?.toString(),
    submittedAt: review?.submittedAt ?? undefined,
  };
}

/** A thread's finding, the code that it was about where its line no longer shows that, and members' replies. */
export function threadText(thread: Thread, root: ThreadComment, remark: Remark, replies: readonly Post[]): string {
  const parts = [remark.text];
  if (thread.subjectType !== 'FILE' && (thread.isOutdated || thread.diffSide === 'LEFT')) {
    const hunk = stripControls(root.diffHunk).split('\n').slice(-12).join('\n');
    const why = thread.isOutdated ? 'The code has changed since this comment' : 'The line is one of the old file';
    parts.push(`${why}. It was made on the last line of this:`, fence(hunk, 'diff'));
  }
  for (const { author, body } of replies) {
    parts.push(`### Reply by ${nameOf(author)}`, readRemark(withoutFixCommand(body)).text || 'Please fix this.');
  }
  return parts.filter(Boolean).join('\n\n');
}

/** As GitHub's pages spell it. */
function nameOf(author: Actor | null): string {
  if (author?.__typename !== 'Bot' || author.login.endsWith('[bot]')) return author?.login ?? 'ghost';
  return `${author.login}[bot]`;
}
