import { postComment, replyInThread, resolveThread } from '../../github/comments.ts';
import { readDiscussion, type Thread } from '../../github/discussion.ts';
import { GitHubError } from '../../github/failure.ts';
import { isLive } from '../../github/findings/collect.ts';
import { holds } from './fix-issues.ts';
import type { Assigned, Job, Tracked } from './job.ts';
import { type Outcome, OutcomeMarkers, outcomeMarker } from './outcome-markers.ts';
import { outcomeItem, outcomeText } from './outcome-text.ts';

type Told = Assigned & { outcome: Outcome };

const FINDINGS_PER_COMMENT = 40;

/**
 * Tells GitHub whatever it has not been told of these findings: a reply in each thread, one comment for those that
 * have none, and the resolving of threads that are done. What fails is a problem of the Job's, and is tried again by
 * the next Run.
 */
export async function publish(job: Job, tracked: readonly Tracked[]): Promise<void> {
  if (tracked.length === 0) return;
  const { api, pull } = job.target;
  const discussion = await readDiscussion(api, pull.number);
  const markers = new OutcomeMarkers(discussion);
  const threads = new Map(discussion.threads.map((thread) => [thread.id, thread]));
  const hasDraft = discussion.reviews.some(({ state, viewerDidAuthor }) => state === 'PENDING' && viewerDidAuthor);
  const untold = new Map((await outcomesOf(job, tracked, markers)).map((told) => [told.key, told]));
  for (const told of untold.values()) job.handle(told);

  const barred = new Set<string>();
  const tryTo = async (step: string, work: () => Promise<void>): Promise<boolean> =>
    !barred.has(step) &&
    work().then(
      () => true,
      (error: unknown) => giveUp(job, error, () => barred.add(step)),
    );

  for (const { key, finding } of tracked) {
    const [thread, told] = [threads.get(finding.thread?.id ?? ''), untold.get(key)];
    if (!thread || !finding.thread) continue;
    if (told && hasDraft) {
      job.problem(
        'you have a draft review on this pull request, and a reply would be hidden in it',
        'Submit or discard that review, then run the same command again.',
      );
      continue;
    }
    const replied = told && (await tryTo('reply', () => reply(job, thread, told)));
    const isDone = told ? replied && told.outcome.action !== 'failed' : markers.closes(key);
    if (!isDone || thread.isResolved || hasNews(finding.thread, thread)) continue;
    if (await tryTo('resolve', () => resolveThread(api, thread))) job.ledger.update(key, { closed: true });
  }
  const threadless = [...untold.values()].filter(({ finding }) => !finding.thread);
  while (threadless.length > 0) {
    const some = threadless.splice(0, FINDINGS_PER_COMMENT);
    await tryTo('comment', () => comment(job, some));
  }
}

/** The outcomes that are still to be told. A fix counts only while its commit is on the branch. */
async function outcomesOf(job: Job, tracked: readonly Tracked[], markers: OutcomeMarkers): Promise<Told[]> {
  const untold: Told[] = [];
  const onBranch = new Map<string, boolean>();
  for (const { issue, ...rest } of tracked) {
    const action = issue?.status;
    if (!issue || (action !== 'resolved' && action !== 'invalid' && action !== 'failed')) continue;
    const commit = action === 'resolved' ? job.ledger.get(rest.key).fix?.commit : undefined;
    const told = { ...rest, issue, outcome: { key: rest.key, action, commit } };
    if (markers.has(told.outcome) || markers.closes(rest.key) || (action === 'resolved' && !commit)) continue;
    if (commit && !onBranch.has(commit)) onBranch.set(commit, await holds(job, job.head, commit));
    if (!commit || onBranch.get(commit)) untold.push(told);
    else {
      job.decide(told, { status: 'pending' });
      job.problem(`the fix ${commit.slice(0, 12)} is no longer on the branch`, 'Run the same command again.');
    }
  }
  return untold;
}

function reply(job: Job, thread: Thread, told: Told): Promise<void> {
  const { api, pull } = job.target;
  const markers = [outcomeMarker(job.run.id, told.outcome)] as const;
  return replyInThread(api, pull.number, thread, { text: outcomeText(job, told), markers });
}

async function comment(job: Job, some: readonly Told[]): Promise<void> {
  const [first = '', ...more] = some.map(({ outcome }) => outcomeMarker(job.run.id, outcome));
  const text = `On the findings that have no thread:\n\n${some.map((told) => outcomeItem(job, told)).join('\n')}`;
  await postComment(job.target.api, job.target.pull.number, { text, markers: [first, ...more] });
}

/** Resolving a thread would bury what a person wrote in it while the agent worked. */
function hasNews(seen: Thread, now: Thread): boolean {
  const known = new Set(seen.comments.map(({ id }) => id));
  return now.comments.some((post) => !known.has(post.id) && post.author?.__typename === 'User' && isLive(post));
}

/** Only a fault that belongs to one thread leaves the same step worth trying in the next. */
function giveUp(job: Job, error: unknown, barStep: () => void): false {
  if (!(error instanceof GitHubError)) throw error;
  job.problem(error.message, error.hint);
  if (['forbidden', 'bad-token', 'rate-limited'].includes(error.fault)) barStep();
  return false;
}
