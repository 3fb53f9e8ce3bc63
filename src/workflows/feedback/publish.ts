import { postComment, replyInThread, resolveThread } from '../../github/comments.ts';
import { type Discussion, readDiscussion, type Thread } from '../../github/discussion.ts';
import { GitHubError } from '../../github/failure.ts';
import { isLive } from '../../github/findings/finding.ts';
import type { Assigned, Job, Tracked } from './job.ts';
import { holds } from './kept-fixes.ts';
import { leftOpenMarker, OutcomeMarkers, outcomeMarker, type ThreadOutcome } from './outcome-markers.ts';
import { outcomeItem, outcomeText } from './outcome-text.ts';

type Untold = Assigned & { outcome: ThreadOutcome };
type Step = 'reply' | 'resolve' | 'comment';

const FINDINGS_PER_COMMENT = 40;
const MARKERS_PER_COMMENT = 1000;

/**
 * Tells GitHub whatever it has not been told of these findings: a reply in each thread, one comment for those that
 * have none, and the resolving of threads that are done. What fails is a problem of the Job's, and is tried again by
 * the next Run.
 */
export async function publish(job: Job, tracked: readonly Tracked[]): Promise<void> {
  if (tracked.length === 0) return;
  const publisher = new Publisher(job, await readDiscussion(job.target.api, job.target.pull.number));
  const threadless: Untold[] = [];
  for (const one of tracked) {
    const untold = await publisher.untoldOutcome(one);
    if (untold) job.handle(untold);
    if (one.finding.thread) await publisher.tellThread(one.key, one.finding.thread, untold);
    else if (untold) threadless.push(untold);
  }
  while (threadless.length > 0) await publisher.comment(threadless.splice(0, FINDINGS_PER_COMMENT));
  await publisher.markLeftOpen();
}

class Publisher {
  private readonly markers: OutcomeMarkers;
  private readonly threads: Map<string, Thread>;
  private readonly hasDraft: boolean;
  private readonly onBranch = new Map<string, boolean>();
  /** Steps that failed for a reason which the next thread would meet too. */
  private readonly barred = new Set<Step>();
  /** The keys of the findings whose threads have their answer, and could not be resolved. */
  private readonly leftOpen: string[] = [];

  constructor(
    private readonly job: Job,
    discussion: Discussion,
  ) {
    this.markers = new OutcomeMarkers(discussion);
    this.threads = new Map(discussion.threads.map((thread) => [thread.id, thread]));
    this.hasDraft = discussion.reviews.some(({ state, viewerDidAuthor }) => state === 'PENDING' && viewerDidAuthor);
  }

  /** The finding's outcome, if that is still to be told. A fix counts only while its commit is on the branch. */
  async untoldOutcome({ key, finding, issue }: Tracked): Promise<Untold | undefined> {
    const { job, markers } = this;
    const action = issue?.status;
    if (!issue || (action !== 'resolved' && action !== 'invalid' && action !== 'failed')) return undefined;
    const commit = action === 'resolved' ? job.ledger.get(key).fix?.commit : undefined;
    const untold = { key, finding, issue, outcome: { key, action, commit } };
    if (markers.has(untold.outcome) || markers.closes(key) || (action === 'resolved' && !commit)) return undefined;
    if (!commit || (await this.isOnBranch(commit))) return untold;
    job.decide(untold, { status: 'pending' });
    job.problem(`the fix ${commit.slice(0, 12)} is no longer on the branch`, 'Run the same command again.');
    return undefined;
  }

  /** `seen` is the thread as it was before the work. */
  async tellThread(key: string, seen: Thread, untold: Untold | undefined): Promise<void> {
    const { job } = this;
    const thread = this.threads.get(seen.id);
    if (!thread || (untold && !(await this.reply(thread, untold)))) return;
    const isDone = untold ? untold.outcome.action !== 'failed' : this.markers.closes(key);
    if (!isDone || hasNewReply(seen, thread)) return;
    const closed = thread.isResolved || (await this.take('resolve', () => resolveThread(job.target.api, thread)));
    if (closed) job.ledger.update(key, { closed });
    else if (!this.markers.leftOpen(key)) this.leftOpen.push(key);
  }

  /** Without this, a Run on another machine would take them for threads that a person reopened. */
  async markLeftOpen(): Promise<void> {
    const { api, pull } = this.job.target;
    const [first, ...more] = this.leftOpen.slice(0, MARKERS_PER_COMMENT).map(leftOpenMarker);
    if (first === undefined) return;
    const text = `Roundfix answered ${this.leftOpen.length} thread(s), and could not mark them as done. Its next Run tries again.`;
    await this.take('comment', () => postComment(api, pull.number, { text, markers: [first, ...more] }));
  }

  async comment(some: readonly Untold[]): Promise<void> {
    const { job } = this;
    const [first = '', ...more] = some.map(({ outcome }) => outcomeMarker(job.run.id, outcome));
    const text = `On the findings that have no thread:\n\n${some.map((untold) => outcomeItem(job, untold)).join('\n')}`;
    const { api, pull } = job.target;
    await this.take('comment', () => postComment(api, pull.number, { text, markers: [first, ...more] }));
  }

  private async reply(thread: Thread, untold: Untold): Promise<boolean> {
    const { job } = this;
    if (this.hasDraft) {
      const why = 'you have a draft review on this pull request, and a reply would be hidden in it';
      job.problem(why, 'Submit or discard that review, then run the same command again.');
      return false;
    }
    const reply = { text: outcomeText(job, untold), markers: [outcomeMarker(job.run.id, untold.outcome)] } as const;
    if (untold.outcome.action !== 'failed') job.ledger.update(untold.key, { replied: true });
    return this.take('reply', () => replyInThread(job.target.api, job.target.pull.number, thread, reply));
  }

  private async take(step: Step, work: () => Promise<unknown>): Promise<boolean> {
    if (this.barred.has(step)) return false;
    try {
      await work();
      return true;
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      this.job.problem(error.message, error.hint);
      if (['forbidden', 'bad-token', 'rate-limited'].includes(error.fault)) this.barred.add(step);
      return false;
    }
  }

  private async isOnBranch(commit: string): Promise<boolean> {
    const found = this.onBranch.get(commit) ?? (await holds(this.job, this.job.head, commit));
    this.onBranch.set(commit, found);
    return found;
  }
}

/** Resolving a thread would bury what a person wrote in it while the agent worked. */
function hasNewReply(seen: Thread, now: Thread): boolean {
  const known = new Set(seen.comments.map(({ id }) => id));
  return now.comments.some((post) => !known.has(post.id) && post.author?.__typename === 'User' && isLive(post));
}
