import type { Members } from '../access.ts';
import type { Comment, Discussion, Post, Review, Thread, ThreadComment } from '../discussion.ts';
import { hasFault } from '../failure.ts';
import { withoutFixCommand } from '../fix-command.ts';
import { type Bot, type BotName, botOf } from '../review-bots.ts';
import { readBotPost } from './bot-post.ts';
import { isBotAnswer, readRemark } from './comment.ts';
import { fromPost, isLive, type PullRequestFinding, postRef, threadText } from './finding.ts';
import { visibleText } from './markup.ts';

export type Source = BotName | 'humans' | 'all';

export interface Selection {
  sources: readonly Source[];
  nitpicks: boolean;
  /** A member's post that asks for the work. Its thread is taken whoever began it, and no other post outside a thread. */
  trigger?: Post;
  /** Turns a comment down. */
  rejects?(text: string): boolean;
}

export interface Collected {
  findings: PullRequestFinding[];
  /** Signs of findings that could not be read, with the commit that their review was of. */
  doubts: { text: string; commit: string | undefined }[];
  /** What bots have left open, and only the source `all` would take. */
  passedOver: PullRequestFinding[];
  /** How many were left out, by reason. */
  left: { nitpicks: number; outsiders: number; rejected: number };
  /** Lookups of a permission that failed, where only a reply depended on them. */
  unknown: Set<string>;
}

const BOT_COMMAND =
  /^(\/\w+|@(coderabbitai|codex|greptileai|cursor|copilot|gemini-code-assist)\b|(bugbot run|cursor review)$)/i;

/** The open findings in a discussion: threads first, then those in the bodies of reviews and comments. */
export async function collectFindings(
  discussion: Discussion,
  selection: Selection,
  members: Members,
): Promise<Collected> {
  const collector = new Collector(selection, members, discussion);
  for (const thread of discussion.threads) await collector.addThread(thread);
  for (const post of [...discussion.reviews, ...discussion.comments]) await collector.addPost(post);
  return collector.collected;
}

class Collector {
  readonly collected: Collected = {
    findings: [],
    doubts: [],
    passedOver: [],
    left: { nitpicks: 0, outsiders: 0, rejected: 0 },
    unknown: new Set(),
  };
  private readonly reviews: Map<string, Review>;
  private readonly byTitle = new Map<string, { finding: PullRequestFinding; post: Post }>();

  constructor(
    private readonly selection: Selection,
    private readonly members: Members,
    private readonly discussion: Discussion,
  ) {
    this.reviews = new Map(discussion.reviews.map((review) => [review.id, review]));
  }

  async addThread(thread: Thread): Promise<void> {
    const [first, ...later] = thread.comments;
    const asked = thread.comments.some(({ id }) => id === this.selection.trigger?.id);
    if (!first || (thread.isResolved && !asked)) return;
    const bot = botOf(first.author);
    const isFinding = isLive(first) && !(bot === 'coderabbit' && isBotAnswer(first.body));
    const wanted = bot ? asked || this.wants(bot) : this.wants('humans');
    if (bot && isFinding && !wanted)
      this.passOver({ ...fromPost(first, readRemark(first.body, bot), thread.id, undefined), thread });
    const opens = wanted && isFinding && (bot ? this.passes(first) : await this.admits(first));
    if (!opens && !asked) return;

    const replies: ThreadComment[] = [];
    for (const reply of later.filter(isLive)) if (await this.admitsReply(reply)) replies.push(reply);
    const root = opens ? first : replies.shift();
    if (!root) return;
    const remark = readRemark(withoutFixCommand(root.body), botOf(root.author));
    const review = this.reviews.get(root.pullRequestReview?.id ?? '');
    const finding: PullRequestFinding = {
      ...fromPost(root, remark, `thread:${thread.id},comment:${root.id}`, review),
      comment: threadText(thread, root, remark, replies),
      file: thread.path,
      line: thread.subjectType === 'FILE' ? 0 : (thread.line ?? thread.originalLine ?? 0),
      revision: replies.at(-1)?.id,
      thread,
    };
    this.add(finding, root, asked);
  }

  async addPost(post: Review | Comment): Promise<void> {
    const { trigger } = this.selection;
    if (!isLive(post) || (trigger && post.id !== trigger.id)) return;
    const review = this.reviews.get(post.id);
    const bot = botOf(post.author);
    if (bot) this.addBotPost(post, bot, review);
    const words = visibleText(withoutFixCommand(post.body)).trim();
    const asksNothing = words === '' || (!trigger && (BOT_COMMAND.test(words) || review?.state === 'APPROVED'));
    if (bot || asksNothing || !this.wants('humans') || !(await this.admits(post))) return;
    this.add(fromPost(post, readRemark(words), postRef(post), review), post);
  }

  private addBotPost(post: Review | Comment, bot: Bot, review: Review | undefined): void {
    const { findings, doubts, unread } = readBotPost(post, bot, this.discussion);
    for (const finding of findings) {
      const earlier = this.byTitle.get(titleKey(finding));
      if (this.wants(bot))
        this.add({ ...finding, repeats: earlier?.post === post ? undefined : earlier?.finding }, post);
      else this.passOver(finding);
    }
    if (!unread) return;
    if (this.wants('all')) this.add(unread, post);
    else this.passOver(unread);
    if (this.wants(bot))
      this.collected.doubts.push(
        ...doubts.map((doubt) => ({ text: `${doubt}: ${post.url}`, commit: review?.commit?.oid })),
      );
  }

  private passOver(finding: PullRequestFinding): void {
    if (!this.isUnwantedNitpick(finding)) this.collected.passedOver.push(finding);
  }

  private isUnwantedNitpick({ severity }: PullRequestFinding): boolean {
    return severity === 'nitpick' && !this.selection.nitpicks;
  }

  private add(finding: PullRequestFinding, post: Post, asked = false): void {
    if (this.isUnwantedNitpick(finding) && !asked) this.collected.left.nitpicks++;
    else {
      this.collected.findings.push(finding);
      if (!finding.repeats) this.byTitle.set(titleKey(finding), { finding, post });
    }
  }

  private wants(source: Source | Bot): boolean {
    return this.selection.sources.some((one) => one === source || one === 'all');
  }

  private async admits(post: Post): Promise<boolean> {
    if (await this.members.has(post.author)) return this.passes(post);
    if (post.author?.__typename !== 'Bot') this.collected.left.outsiders++;
    return false;
  }

  /** A token that cannot look people up can still fetch a bot's findings, without the replies to them. */
  private async admitsReply(reply: Post): Promise<boolean> {
    try {
      return await this.admits(reply);
    } catch (error) {
      if (!hasFault(error, 'forbidden') || this.wants('humans')) throw error;
      this.collected.unknown.add(error.message);
      return false;
    }
  }

  private passes({ body }: Post): boolean {
    const rejected = this.selection.rejects?.(visibleText(body)) === true;
    if (rejected) this.collected.left.rejected++;
    return !rejected;
  }
}

function titleKey({ file, title }: PullRequestFinding): string {
  return `${file}\0${title}`;
}
