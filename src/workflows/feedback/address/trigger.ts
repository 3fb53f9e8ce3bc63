import type { Members } from '../../../github/access.ts';
import { type Comment, type Discussion, type Review, timeOf } from '../../../github/discussion.ts';
import { isLive } from '../../../github/findings/finding.ts';
import { hasFixCommand } from '../../../github/fix-command.ts';
import type { TriggerEvent } from './event.ts';

export type Trigger = Review | Comment;

/** The member's review or comment that asks for the work: the event's, or else the newest. Or why there is none. */
export async function findTrigger(
  discussion: Discussion,
  members: Members,
  event: TriggerEvent | undefined,
): Promise<Trigger | { skipped: string }> {
  const lists = { ...discussion, threads: discussion.threads.flatMap(({ comments }) => comments) };
  const asks = (post: Trigger): boolean =>
    isLive(post) && (hasFixCommand(post.body) || requestsChanges(post, discussion));
  if (!event) {
    const candidates = [...lists.reviews, ...lists.comments, ...lists.threads].filter(asks);
    for (const post of candidates.sort((a, b) => timeOf(b).localeCompare(timeOf(a)))) {
      if (await members.has(post.author)) return post;
    }
    return { skipped: 'nobody with write permission has requested changes or commented `/roundfix fix`' };
  }
  const { id, node_id: nodeId } = event.post;
  const post = lists[event.list].find((one) => Number(one.fullDatabaseId) === id || one.id === nodeId);
  if (!post) return { skipped: 'the review or comment is gone' };
  if (!asks(post)) return { skipped: 'it is neither a standing request for changes nor a `/roundfix fix` comment' };
  return (await members.has(post.author))
    ? post
    : { skipped: `${post.author?.login ?? 'its author'} is not a person with write permission` };
}

/** A request for changes lapses when its author approves. */
function requestsChanges(post: Trigger, { reviews }: Discussion): boolean {
  if (!('state' in post) || post.state !== 'CHANGES_REQUESTED') return false;
  const later = reviews.slice(reviews.indexOf(post) + 1);
  return !later.some(({ state, author }) => state === 'APPROVED' && author?.login === post.author?.login);
}
