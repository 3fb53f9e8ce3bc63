import type { Selection } from '../../agents/session.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { Schedule } from '../../engine/schedule.ts';
import { type ImplementPlan, isUnfinished, staffPlan } from './plan.ts';
import { schedulable } from './work-tasks.ts';

export interface Preview {
  spec: string;
  branch: string;
  createsBranch: boolean;
  commitsSpec: boolean;
  concurrency: number;
  repositoryCheck: string | null;
  completed: string[];
  /** In the order in which they would start, one at a time. */
  tasks: { id: string; title: string; type: string; needs: string[]; agents: Selection[]; verification: string[] }[];
}

export function previewOf(plan: ImplementPlan, invocation: RunInvocation): Preview {
  const staffing = staffPlan(plan, invocation);
  const schedule = new Schedule(plan.tasks.filter(isUnfinished).map(schedulable));
  const tasks: Preview['tasks'] = [];
  for (let task = schedule.start(); task; task = schedule.start()) {
    const { id, title, type, needs, verification } = task;
    const waits = plan.awaited.get(id);
    if (waits) invocation.note(`note: ${id} ${waits}`);
    tasks.push({ id, title, type, needs, agents: staffing.get(type)?.selections ?? [], verification });
    schedule.finish(task, true);
  }
  return {
    spec: plan.spec.slug,
    branch: plan.destination.branch,
    createsBranch: plan.destination.isNew,
    commitsSpec: plan.start.uncommitted.length > 0,
    concurrency: plan.config.worktree.concurrency,
    repositoryCheck: plan.repositoryCheck ?? null,
    completed: plan.tasks.filter((task) => !isUnfinished(task)).map(({ id }) => id),
    tasks,
  };
}
