import { digest, sha256 } from '../../system/digest.ts';
import { type Comment, type Discussion, type Review, timeOf } from '../discussion.ts';
import type { Bot } from '../review-bots.ts';
import { type BodyItem, bodyItem } from './body-item.ts';
import { readRemark } from './comment.ts';
import { fromPost, isLive, type PullRequestFinding, postRef } from './finding.ts';
import { readReviewBody } from './review-body.ts';
import { verdictOf } from './verdict.ts';

type BotPost = Review | Comment;

interface PostFindings {
  findings: PullRequestFinding[];
  doubts: string[];
  /** Stands for what the doubts are about, and holds that text as it was written. */
  unread: PullRequestFinding | undefined;
}

/** What a bot's review or conversation comment asks for, apart from its threads. */
export function readBotPost(post: BotPost, bot: Bot, discussion: Discussion): PostFindings {
  const toFinding = (key: string, { file, line, source, ...remark }: BodyItem): PullRequestFinding => {
    const ref = `${postRef(post)},finding:${digest(key)}`;
    return {
      ...fromPost(post, remark, ref, 'state' in post ? post : undefined),
      file,
      line,
      reviewHash: sha256(source),
    };
  };
  const { items, doubts, unread = [] } = readReviewBody(post.body, bot);
  const unique = new Map(items.map((item) => [`${item.file}\0${item.line}\0${item.title}`, item]));
  const verdict = items.length + doubts.length === 0 ? standingVerdict(post, bot, discussion) : undefined;
  // A comment may be edited in place, and new words are then a new finding.
  if (verdict) unique.set(verdict.title, verdict);

  const rest = bodyItem(unread.join('\n\n') || post.body, bot);
  const title = `Findings that could not be told apart: ${doubts[0]}`;
  return {
    findings: [...unique].map(([key, item]) => toFinding(key, item)),
    doubts,
    unread: doubts.length > 0 ? toFinding(rest.source, { ...rest, title, severity: 'review' }) : undefined,
  };
}

/** A request for changes that is the bot's last word, and for which no thread speaks. */
function standingVerdict(post: BotPost, bot: Bot, discussion: Discussion): BodyItem | undefined {
  const verdict = verdictOf(post);
  if (!verdict?.asksForChanges) return undefined;
  const others = [...discussion.reviews, ...discussion.comments]
    .filter((other) => other !== post && isSameReviewer(other, post) && isLive(other) && verdictOf(other))
    .map(timeOf);
  if (others.some((time) => time > timeOf(post))) return undefined;

  const previous = others.sort().at(-1) ?? '';
  const hasThread = discussion.threads.some(({ isResolved, comments: [first] }) => {
    if (!first) return false;
    if (!isResolved && post.body.includes(`#discussion_r${first.fullDatabaseId}`)) return true;
    return 'state' in post
      ? first.pullRequestReview?.id === post.id
      : isSameBot(first, post) && first.createdAt > previous;
  });
  if (hasThread) return undefined;
  const reasons = readRemark(verdict.reasons, bot);
  const whole = bodyItem(post.body, bot);
  const title = reasons.text === '' ? verdict.words : `${verdict.words}: ${reasons.title}`;
  return { ...whole, title, text: whole.text || `${verdict.words}, with no reason given.`, severity: 'review' };
}

function isSameBot({ author }: BotPost, other: BotPost): boolean {
  return author?.__typename === 'Bot' && author.login === other.author?.login;
}

/** All workflows post as one bot, so their comments are told apart by how they begin. */
function isSameReviewer(one: BotPost, other: BotPost): boolean {
  const opening = (post: BotPost): string | undefined =>
    'state' in post && post.state !== 'COMMENTED' ? undefined : post.body.trimStart().split('\n', 1)[0];
  return isSameBot(one, other) && (one.author?.login !== 'github-actions' || opening(one) === opening(other));
}
