import { type ImplementPlan, isUnfinished } from './plan.ts';

/** The unfinished Tasks that the frozen authorization lets start on a red repository, and that need no others. */
export function preconditionRepairs({ authorization, tasks }: ImplementPlan): string[] {
  const named = new Set(authorization.outcome === 'granted' ? authorization.preconditionRepairs : []);
  const barred = new Set<string>();
  const repairs: string[] = [];
  for (const task of tasks.filter(isUnfinished)) {
    if (named.has(task.id) && !task.needs.some((need) => barred.has(need))) repairs.push(task.id);
    else barred.add(task.id);
  }
  return repairs;
}
