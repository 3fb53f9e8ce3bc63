import { treeSource } from '../../documents/file-source.ts';
import { pathsToChange, type Task } from '../../documents/spec.ts';
import { parseTask } from '../../documents/task.ts';
import { attempt } from '../../engine/attempt.ts';
import { awaitsVerdict } from '../../engine/next-turn.ts';
import { ownerOf } from '../../engine/rival-keys.ts';
import { type Schedulable, workThrough } from '../../engine/schedule.ts';
import type { Settlement, WorkItem } from '../../engine/work-item.ts';
import { filesTouchedBy } from '../../git/commits.ts';
import { diffTrees } from '../../git/trees.ts';
import { tasksCommitted } from './outside-spec.ts';
import { isUnfinished } from './plan.ts';
import { attemptQa } from './qa-gate.ts';
import type { SpecJob } from './spec-job.ts';
import { taskItem } from './task-item.ts';
import { reportOf, type TaskReport } from './task-report.ts';

export const WAITS_FOR_PERSON = 'waits-for-person';

export function schedulable(task: Task): Task & Schedulable {
  return { ...task, changes: pathsToChange(task).map(({ path }) => path) };
}

/** Works through the plan's unfinished Tasks. `settled` is filled as they settle, so it holds even if this throws. */
export async function workTasks(job: SpecJob, settled: Map<string, TaskReport>): Promise<void> {
  const { run, plan } = job;
  await adoptLandedTasks(job, settled);
  const isOpen = (task: Task): boolean => isUnfinished(task) && !settled.has(task.id);
  const items = plan.tasks.map((task) => ({
    item: task.id,
    title: task.title,
    needs: task.needs,
    done: !isOpen(task),
  }));
  run.record({ type: 'planned', items });

  await recallChangedFiles(job, plan.spec.tasks.filter((task) => !isOpen(task)).length);

  const work = (tasks: readonly Task[]): Promise<void> =>
    workThrough(tasks.map(schedulable), run.config.worktree.concurrency, (task) => workTask(job, task, settled));
  const open = plan.tasks.filter(isOpen);
  for (const { id, title } of open) {
    const why = plan.awaited.get(id);
    if (why) settled.set(id, { id, title, status: 'skipped', reason: WAITS_FOR_PERSON, why });
  }
  const repairs = open.filter(({ id }) => job.repositoryCheck.repairs.includes(id));
  await work(repairs);
  if (repairs.length === 0 || repairs.some(({ id }) => settled.get(id)?.status === 'completed')) return work(open);
  for (const { id, title } of open.filter(isOpen)) {
    const why = 'repository not green on entry, and no precondition repair landed';
    settled.set(id, { id, title, status: 'skipped', reason: 'need-failed', why });
  }
}

/** Returns whether the Task is completed. One that has been settled already is not tried again. */
async function workTask(job: SpecJob, task: Task, settled: Map<string, TaskReport>): Promise<boolean> {
  if (!settled.has(task.id)) {
    const settlement = await attemptTask(job, task);
    settled.set(task.id, reportOf(task, settlement));
    await noteLanding(job, settlement);
  }
  return settled.get(task.id)?.status === 'completed';
}

/** Gives a Task to an agent, from whatever kept work still counts. `adapt` changes how it lands. */
export async function attemptTask(job: SpecJob, task: Task, adapt = (item: WorkItem) => item): Promise<Settlement> {
  if (job.plan.request.fresh) job.run.kept.ignore(task.id);
  if (task.type === 'qa') return attemptQa(job, task, adapt(taskItem(job, task)));
  return attempt(job.run, adapt(taskItem(job, task, await landedSinceKeptWork(job, task))));
}

/** Tasks that an earlier Run landed, but never got onto the user's branch. */
export async function adoptLandedTasks(job: SpecJob, settled: Map<string, TaskReport>): Promise<void> {
  const { run, repositoryCheck } = job;
  const { landing } = run;
  if (landing.tip === landing.base) return;
  for (const { id, title } of (await tasksLandedSince(job, landing.base)).filter(isUnfinished)) {
    const kept = await run.kept.find(id);
    const { label, why } = kept?.verdict ?? {};
    settled.set(id, { id, title, status: 'completed', label, why, commit: kept?.settled?.commit });
  }
  run.note(`${settled.size} Task(s) had already landed on ${landing.branch}`);
  await repositoryCheck.adoptIfNew();
}

/** A proposal that an earlier Run paid for must still pass the Verification of whatever has landed since. */
async function landedSinceKeptWork(job: SpecJob, task: Task): Promise<Task[]> {
  const { kept } = job.run;
  const found = await Promise.all(kept.items.filter((key) => ownerOf(key) === task.id).map((key) => kept.find(key)));
  // Rivals stay on the commit that they began on, even where their turns were cut short.
  const paidFor = found.find((one) => one && (awaitsVerdict(one) || found.length > 1));
  return paidFor ? tasksLandedSince(job, paidFor.proposal.base) : [];
}

export async function tasksLandedSince({ run, plan, tasksByPath }: SpecJob, base: string): Promise<Task[]> {
  const { objects } = run.project.repository;
  const { tip } = run.landing;
  if (plan.outside) {
    const committed = await tasksCommitted(run.project.repository, plan.spec.slug, base, tip);
    return plan.spec.tasks.filter(({ id }) => committed.has(id));
  }
  const changed = (await diffTrees(objects, base, tip)).flatMap(({ path }) => tasksByPath.get(path) ?? []);
  const atTip = await Promise.all(changed.map(({ path }) => treeSource(objects, tip).read(path)));
  return changed.filter(({ path }, index) => parseTask(atTip[index]?.text ?? '', path).status === 'completed');
}

export async function noteLanding(
  { changedFiles, tasksByPath, repositoryCheck }: SpecJob,
  settlement: Settlement,
): Promise<void> {
  if (settlement.status !== 'completed') return;
  for (const { path, after } of settlement.candidate.changes) {
    if (after && !tasksByPath.has(path)) changedFiles.add(path);
    else changedFiles.delete(path);
  }
  await repositoryCheck.adoptIfNew();
}

/** Learns what the `count` Tasks that landed before this Run changed, for the prompts. */
export async function recallChangedFiles(
  { run, plan, tasksByPath, changedFiles }: SpecJob,
  count: number,
): Promise<void> {
  const trailer = `Roundfix-Spec: ${plan.spec.slug}`;
  const changed = await filesTouchedBy(run.project.repository, run.landing.tip, trailer, count);
  for (const path of changed) if (!tasksByPath.has(path)) changedFiles.add(path);
}
