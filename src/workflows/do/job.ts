import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { loadConfig } from '../../config/load.ts';
import { branchName, ticketIn, ticketOfTitle } from '../../engine/naming.ts';
import { openProject, type Project } from '../../engine/project.ts';
import type { RunInvocation, RunSetup } from '../../engine/run.ts';
import { currentBranch, isBranchName } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import { listRefs } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { uncommittedPaths } from '../../git/uncommitted.ts';
import type { Job } from '../../journal/job-events.ts';
import { shortId } from '../../journal/work-id.ts';
import { RoundfixError } from '../../system/errors.ts';
import { someOf } from '../../system/text.ts';
import { slugOf } from '../review/request-item.ts';
import { readStatus } from '../status/status.ts';
import { carriedOver } from './carry-over.ts';
import { type RequestSource, readRequest } from './request.ts';

type JobOptions = Pick<Job, 'branch' | 'verify' | 'review' | 'pr' | 'allowRed' | 'acceptTestChanges'>;

/** A job, and the checkout and config that it is worked on with. */
export interface JobPlan extends Pick<RunSetup, 'project' | 'config'> {
  job: Job;
}

/** A new job from HEAD, unless the same one is waiting in `status`: that one goes on, and is not paid for twice. */
export async function startJob(
  { hold, options, ...source }: RequestSource & { hold: boolean; options: JobOptions },
  invocation: RunInvocation,
): Promise<JobPlan> {
  const project = await openProject(invocation);
  const { repository } = project;
  const config = loadConfig(repository.root, invocation);
  const asked = await readRequest(project, source, invocation);
  const [from, base] = await Promise.all([currentBranch(repository), resolveCommit(repository.objects, 'HEAD')]);
  if (!base) {
    throw new RoundfixError('preflight', 'this repository has no commit to start from', {
      hint: 'Make one with `git commit --allow-empty -m "Start"`.',
    });
  }
  const left = await uncommittedPaths(repository, 'normal');
  if (left.length > 0) invocation.note(`The job starts from HEAD, without your uncommitted files: ${someOf(left)}`);

  const id = shortId(randomUUID());
  const fresh: Job = { id, ...asked, followUps: [], base, from };
  const twin = await findTwin(project, withOptions(fresh, options, invocation), hold, invocation);
  if (twin) {
    invocation.note(
      `This is job ${twin.id} again. To start it over, first run \`roundfix status --dismiss ${twin.id}\`.`,
    );
    return { project, config, job: await caughtUp(repository, withOptions(twin, options, invocation)) };
  }
  const number = asked.issue?.reference.replace(/.*#/, '');
  const slug = [number, slugOf(asked.title), id].filter(Boolean).join('-');
  const type = asked.issue?.isBug || /^fix\b/i.test(asked.title) ? 'fix' : 'feat';
  const branch = hold
    ? undefined
    : (options.branch ?? branchName(config.commit.branch, { slug, type, ticket: ticketOfJob(fresh) }));
  if (branch !== undefined) await assertFree(repository, branch);
  return { project, config, job: { ...withOptions(fresh, options, invocation), branch } };
}

/** A branch that holds the job's id was named from the request, whose numbers are no tickets. */
export function ticketOfJob({ id, branch, title, issue, from }: Job): string | undefined {
  const named = branch?.includes(id) ? undefined : branch;
  return ticketIn(named, ticketOfTitle(title), issue?.reference.replace(/.*#/, ''), from);
}

/** A job that `answer` goes on with, in the checkout that it was started in. */
export async function resumeJob(
  { job: last, checkout, redo }: { job: Job; checkout: string; redo?: string },
  options: JobOptions,
  invocation: RunInvocation,
): Promise<JobPlan> {
  const project = await openProject({ ...invocation, cwd: existsSync(checkout) ? checkout : invocation.cwd });
  const config = loadConfig(project.repository.root, invocation);
  const job = redo ? await carriedOver(project.repository, last, redo, invocation) : last;
  // A reply is to one agent, so no new contest is held for it.
  const choice = { ...job.choice, ...(invocation.choice?.agent && { bestOf: undefined }) };
  return {
    project,
    config,
    job: await caughtUp(project.repository, withOptions({ ...job, choice }, options, invocation)),
  };
}

/** What is asked for now is added to what was asked for before. */
function withOptions(job: Job, options: JobOptions, { choice = {}, fullAccess }: RunInvocation): Job {
  const given = <T extends object>(values: T): Partial<T> =>
    Object.fromEntries(Object.entries(values).filter(([, value]) => value)) as Partial<T>;
  const isOtherAgent = choice.agent !== undefined && choice.agent !== job.choice?.agent;
  const command = job.choice?.agent === undefined ? job.choice?.command : undefined;
  const earlier = isOtherAgent ? { command } : job.choice;
  const bestOf = choice.bestOf?.map((name) => name ?? '');
  return { ...job, ...given({ ...options, fullAccess }), choice: { ...earlier, ...given({ ...choice, bestOf }) } };
}

/**
 * A finished one counts only where nothing that decides its result has changed. An unfinished one that is named by its
 * issue or its branch takes the new wording.
 */
async function findTwin(
  project: Project,
  job: Job,
  hold: boolean,
  invocation: RunInvocation,
): Promise<Job | undefined> {
  for (const { state, runs } of await readStatus(project, invocation)) {
    const other = runs.findLast((run) => run.job)?.job;
    if (!other || other.from !== job.from || state === 'running') continue;
    if (hold !== (other.branch === undefined) || (job.branch ?? other.branch) !== other.branch) continue;
    const isFinished = state === 'ready' || state === 'look';
    if (other.request !== job.request) {
      const isNamed = job.branch !== undefined || (job.issue && job.issue.reference === other.issue?.reference);
      if (!isNamed || isFinished || other.followUps.length > 0) continue;
      return { ...other, request: job.request, title: job.title, issue: job.issue };
    }
    const isSame = other.base === job.base && other.verify === job.verify;
    const isSameAgent = Object.entries(job.choice ?? {}).every(([key, value]) =>
      isDeepStrictEqual(other.choice?.[key as keyof Job['choice']], value),
    );
    if (!isFinished || (isSame && isSameAgent)) return other;
  }
  return undefined;
}

/** Until something of it has landed, a job follows the branch that it began from: an answer may be a commit there. */
async function caughtUp({ objects }: Repository, job: Job): Promise<Job> {
  if (job.held || !job.from || (job.branch && (await resolveCommit(objects, `refs/heads/${job.branch}`)))) return job;
  return { ...job, base: (await resolveCommit(objects, `refs/heads/${job.from}`)) ?? job.base };
}

async function assertFree(repository: Repository, branch: string): Promise<void> {
  const hint = 'Name a new one, such as --branch add-search.';
  if (!(await isBranchName(repository, branch)))
    throw new RoundfixError('usage', `"${branch}" is not a valid branch name`, { hint });
  const ref = `refs/heads/${branch}`;
  const others = [...(await listRefs(repository, `refs/heads/${branch.split('/')[0]}`)).keys()];
  const taken = others.find((other) => `${other}/`.startsWith(`${ref}/`) || ref.startsWith(`${other}/`));
  if (taken === undefined) return;
  const problem =
    taken === ref
      ? `branch ${branch} already exists, and a job lands on one of its own`
      : `git cannot make the branch ${branch} while there is one named ${taken.slice('refs/heads/'.length)}`;
  throw new RoundfixError('preflight', problem, { hint });
}
