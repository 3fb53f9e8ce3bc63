import { selectAgents } from '../../agents/profiles.ts';
import { type BranchEnding, type BranchRequest, workOnBranch } from '../../engine/branch.ts';
import type { Spend } from '../../engine/budget.ts';
import { chooseDestination } from '../../engine/destination.ts';
import type { RunEnding } from '../../engine/halt.ts';
import { followBranch, releaseAllWork } from '../../engine/integration.ts';
import type { RepositoryCheck } from '../../engine/repository-check.ts';
import type { Run, RunInvocation, RunSetup } from '../../engine/run.ts';
import { needsLook } from '../../gate/verdict.ts';
import { worktreeOf } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import { deleteRefs } from '../../git/refs.ts';
import { Inbox } from '../../journal/inbox.ts';
import type { Job } from '../../journal/job-events.ts';
import { shellQuote } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import {
  type ChangeReport,
  implementRequest,
  type Loop,
  type LoopProgress,
  reviewUntilApproved,
} from '../review/fix-loop.ts';
import { Panel } from '../review/panel.ts';
import { chooseReviewers, type Reviewer } from '../review/reviewers.ts';
import { retryCommand } from '../status/item.ts';
import { workOnPatch } from './hold.ts';
import { type JobPlan, ticketOfJob } from './job.ts';
import { newestRequest, wholeRequest } from './request.ts';

/** It is filled in as the Run goes, so that one which is cut short still has it. */
interface JobReport {
  job: Job;
  /** The requests that this Run worked on: the first, or further changes. */
  changes: ChangeReport[];
  rounds: LoopProgress['rounds'];
  spend?: Spend;
  /** The path of the held patch. */
  patch?: string;
  pullRequest?: string;
}

export interface JobResult extends JobReport, BranchEnding {
  runId: string;
  isQuestion: boolean;
}

/** One Run of a job: its newest request, then any review, then the branch, the pull request or the held patch. */
export async function doJob({ project, config, job }: JobPlan, typed: RunInvocation): Promise<JobResult> {
  const { repository } = project;
  const choice = { ...job.choice, bestOf: job.choice?.bestOf?.map((name) => name || undefined) };
  // The job's own record says how to go on, and a command line may hold a long request.
  const invocation = { ...typed, choice, fullAccess: job.fullAccess, waitsTurn: true, command: undefined };
  const { source, selections } = selectAgents(config, invocation.env, choice, 'general');
  if (source === 'installed' && !choice.bestOf?.some(Boolean))
    invocation.note(`Using ${selections[0]?.agent}, the first installed agent; --agent names another.`);
  const reviewers = job.review && chooseReviewers(config, invocation, job.review.reviewers);
  const publish = job.pr && (await (await import('./pull-request.ts')).preparePullRequest(repository, job, invocation));

  const scope = `do:${job.id}`;
  const setup: RunSetup = {
    project,
    config,
    invocation,
    kind: 'do',
    target: `job:${job.id}`,
    scope,
    ticket: ticketOfJob(job) ?? false,
    opening: { type: 'job', job },
  };
  const command = await findRepositoryCheck(repository, config, job.base);
  const check = { command, allowRed: job.allowRed, onRed: 'refuse' } as const;
  const report: JobReport = { job, changes: [], rounds: [] };
  const inbox = new Inbox(project.stateDir, job.id);
  const work = async (run: Run, entered: RepositoryCheck): Promise<RunEnding> => {
    report.spend = run.budget.spend;
    const ending = await workRequests(run, entered, { report, inbox, reviewers }).finally(() =>
      followRename(run, report),
    );
    return { ...ending, next: nextStep(report, ending) };
  };
  const onClean = async (run: Run, branch: string): Promise<void> => {
    if (publish) report.pullRequest = await publish(run, branch);
  };

  inbox.open();
  try {
    const ended =
      job.branch === undefined
        ? await workOnPatch({ ...setup, check }, report, work)
        : await workOnBranch(await branchRequest({ ...setup, check }, job, job.branch, onClean), report, work);
    const goOn = `\`roundfix answer ${job.id}\` goes on with the job.`;
    const next = ended.error ? [ended.error.hint, goOn].filter(Boolean).join(' ') : ended.next;
    return { ...ended, ...report, next, isQuestion: ended.outcome === 'Unresolved' && isAsking(report) };
  } finally {
    inbox.close();
  }
}

async function branchRequest(
  setup: Omit<BranchRequest, 'destination' | 'start'>,
  { base }: Job,
  branch: string,
  onClean: (run: Run, branch: string) => Promise<void>,
): Promise<BranchRequest> {
  const { repository } = setup.project;
  const found = await chooseDestination(repository, setup.config, branch, branch);
  const head = found.isNew ? base : (found.head ?? base);
  return {
    ...setup,
    destination: { ...found, head },
    start: { commit: head, uncommitted: [] },
    async afterMove(run, { outcome, renamedTo: now = branch }) {
      const ref = `refs/heads/${now}`;
      const isEmpty = run.landing.tip === base && (await resolveCommit(repository.objects, ref)) === base;
      if (isEmpty && !(await worktreeOf(repository, now))) await deleteRefs(repository, [ref]);
      if (outcome !== 'Clean') return;
      await releaseAllWork(run);
      await onClean(run, now);
    },
  };
}

/** A message that no agent's turn was left to take becomes a further request, so the job never ends past one. */
async function workRequests(
  run: Run,
  check: RepositoryCheck,
  { report, inbox, reviewers }: { report: JobReport; inbox: Inbox; reviewers?: readonly Reviewer[] },
): Promise<RunEnding> {
  const { id, base, branch = `held-${id}`, verify, acceptTestChanges } = report.job;
  const others = verify ? [{ commands: [verify] }] : [];
  const rules: Loop['rules'] = () => ({ checks: { ...check.checks, others }, acceptTestChanges });
  const panel = new Panel(run, reviewers ?? []);
  // Each landing closes the inbox, and a review is long enough for someone to write.
  const beforeReview = (): void => inbox.open();
  try {
    for (;;) {
      const { job } = report;
      const change = { branch, base, baseTip: base, request: wholeRequest(job) };
      const loop: Loop = { run, panel, change, rules, progress: { rounds: report.rounds }, beforeReview };
      const failure = await implementRequest(loop, newestRequest(job));
      const { implementation } = loop.progress;
      if (implementation) report.changes.push(implementation);
      if (failure) return failure;
      await check.adoptIfNew();
      const ending: RunEnding = reviewers ? await reviewUntilApproved(loop) : { outcome: 'Clean' };
      if (inbox.close()) return ending;

      const messages = inbox.unread();
      const followUps = [...job.followUps, messages.map(({ text }) => text).join('\n\n')];
      report.job = { ...job, followUps, lastWords: implementation?.said ?? messages[0]?.asked };
      run.record({ type: 'job', job: report.job });
      for (const message of messages) inbox.remove(message);
    }
  } finally {
    await panel.close();
  }
}

/** The report's advice, and any later Run of the job, take the branch from the job's record. */
async function followRename(run: Run, report: JobReport): Promise<void> {
  const branch = report.job.branch && (await followBranch(run, report.job.branch));
  if (branch === report.job.branch) return;
  report.job = { ...report.job, branch };
  run.record({ type: 'job', job: report.job });
}

function isAsking({ changes, rounds }: JobReport): boolean {
  return [changes.at(-1), rounds.at(-1)?.fix].some((change) => change?.reason === 'blocked');
}

const OTHER_WAYS: Record<string, string> = {
  'test-tamper': '; if the tests are meant to change, add --accept-test-changes',
  'agent-failed': '; to give the job to another agent, add --agent',
  unrunnable: ' once the check can run, or the same `do` again with another --verify',
};

function nextStep(report: JobReport, { outcome }: RunEnding): string {
  const { id, base, branch, pr } = report.job;
  if (outcome !== 'Clean') {
    if (isAsking(report)) return `roundfix answer ${id} "<your answer>"`;
    const reason = report.changes.at(-1)?.reason;
    return `${retryCommand(id, reason)}${OTHER_WAYS[reason ?? ''] ?? ''}`;
  }
  const isDoubtful = [...report.changes, ...report.rounds.map(({ fix }) => fix)].some((each) => needsLook(each?.label));
  const read =
    branch === undefined ? 'roundfix repair --show' : `git log -p ${base.slice(0, 12)}..${shellQuote(branch)}`;
  const take = isDoubtful
    ? `Read it with \`${read}\``
    : branch === undefined
      ? 'Apply it with `roundfix repair --apply`'
      : pr
        ? 'Merge the pull request'
        : `Merge it with \`git merge ${shellQuote(branch)}\``;
  return `${take}, or ask for a change with \`roundfix answer ${id} "<the change>"\`.`;
}
