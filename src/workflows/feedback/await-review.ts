import { hasFault } from '../../github/failure.ts';
import { readPullRequest } from '../../github/pull-requests.ts';
import { type ReviewEvidence, readEvidence } from '../../github/review-evidence.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Job } from './job.ts';
import type { ResolvePlan } from './resolve-plan.ts';
import { requestReview } from './review-request.ts';
import { type Survey, survey } from './survey.ts';

/** How the pull request stood when the waiting ended. `open` leaves out what this Run has already failed at. */
export interface Poll extends Survey {
  evidence: ReviewEvidence;
  head: string;
}

/** Polls until there is something to do for the current head, or nothing more to wait for. */
export async function awaitReview(job: Job, plan: ResolvePlan): Promise<Poll> {
  const { watch } = plan.config;
  let wait = { head: job.head, since: Date.now(), asked: false };
  let quiet = { activity: '', since: 0 };
  for (;;) {
    const seen = await poll(job, plan).catch((error: unknown) => tolerateOutage(job, error, Date.now() - wait.since));
    if (!seen) {
      await job.run.pause(watch.poll_interval);
      continue;
    }
    const { evidence, head, open, discussion } = seen;
    if (head !== wait.head) wait = { head, since: Date.now(), asked: false };
    const isReviewed = evidence.state === 'reviewed' || evidence.state === 'verified';
    if (!isReviewed && evidence.state !== 'reviewing' && !plan.hold && !wait.asked) {
      wait.asked = await requestReview(job, plan.source, discussion.comments);
    }
    job.noteOnce(`${head.slice(0, 12)}: ${evidence.why}`);

    const [now, activity] = [Date.now(), activityOf(seen)];
    if (activity !== quiet.activity) quiet = { activity, since: now };
    const timeoutIn = wait.since + watch.review_timeout - now;
    const isReady = isReviewed || (open.length > 0 && evidence.state !== 'reviewing');
    const left = isReady
      ? Math.min(quiet.since + watch.quiet_period - now, timeoutIn + watch.quiet_period)
      : Math.min(wait.since + patienceFor(evidence, job, wait.asked) - now, timeoutIn);
    if (left <= 0) return seen;
    await job.run.pause(Math.min(left, watch.poll_interval));
  }
}

async function poll(job: Job, { branch, source, config }: ResolvePlan): Promise<Poll> {
  const { api, pull, members } = job.target;
  const { state } = await readPullRequest(api, pull.number);
  if (state !== 'OPEN') {
    throw new RoundfixError('failed', `pull request #${pull.number} was ${state.toLowerCase()}`, {
      hint: 'There is nothing more to watch.',
    });
  }
  const head = await branch.fetch();
  job.head = head;
  const found = await survey(job, { sources: [source], nitpicks: config.review_source.include_nitpicks });
  const evidence = await readEvidence(source, { api, pr: pull.number, head, discussion: found.discussion, members });
  const open = found.open.filter(({ key }) => job.handled.get(key)?.issue.status !== 'failed');
  return { ...found, open, evidence, head };
}

/** How long a head is given to leave this state. A skip or a failure may yet be undone by our request or our push. */
function patienceFor({ state, kind }: ReviewEvidence, { run, pushed, head }: Job, asked: boolean): number {
  const { review_timeout: long, check_grace_period: short } = run.config.watch;
  const isOurs = pushed.includes(head);
  if (state === 'reviewing') return long;
  if (state === 'pending') return isOurs ? short : long;
  return asked || (isOurs && kind === 'notice') ? short : 0;
}

/** Changes whenever a reviewer adds something, which starts the quiet period again. */
function activityOf({ head, evidence, findings }: Poll): string {
  return JSON.stringify([head, evidence.state, findings.map(({ sourceRef, revision }) => [sourceRef, revision])]);
}

/** One bad poll does not end a watch; only an outage as long as the review timeout does. */
function tolerateOutage(job: Job, error: unknown, waited: number): undefined {
  const isOutage = error instanceof RoundfixError && error.kind === 'infrastructure';
  const willLast = hasFault(error, 'bad-token', 'forbidden', 'not-found', 'refused');
  if (!isOutage || willLast || waited >= job.run.config.watch.review_timeout) throw error;
  job.noteOnce(`${error.message}; trying again`);
  return undefined;
}
