import type { QaJudgement } from '../../documents/qa-eligibility.ts';
import type { Task } from '../../documents/spec.ts';
import type { CheckRequest, RepositoryCheck } from '../../engine/repository-check.ts';
import type { Run, RunInvocation, RunSetup } from '../../engine/run.ts';
import type { RunEnded } from '../../journal/events.ts';
import { someOf } from '../../system/text.ts';
import { isOnlyMarked } from './checkout-statuses.ts';
import type { ImplementPlan } from './plan.ts';
import { preconditionRepairs } from './precondition-repairs.ts';

/** What the Tasks of one Run share. */
export interface SpecJob {
  run: Run;
  plan: ImplementPlan;
  repositoryCheck: RepositoryCheck;
  /** The Spec's Tasks by the paths of their files. */
  tasksByPath: ReadonlyMap<string, Task>;
  /** What the Spec's landed Tasks have changed so far. */
  changedFiles: Set<string>;
  /** What the QA Task's report came to, once that Task has started. */
  qa?: QaJudgement;
}

export function specJob(run: Run, plan: ImplementPlan, repositoryCheck: RepositoryCheck): SpecJob {
  const tasksByPath = new Map(plan.spec.tasks.map((task) => [task.path, task]));
  return { run, plan, repositoryCheck, tasksByPath, changedFiles: new Set() };
}

export function runSetupFor(plan: ImplementPlan, invocation: RunInvocation): RunSetup {
  const { project, config, spec } = plan;
  const target = `spec:${spec.slug}`;
  return {
    project,
    config,
    invocation,
    kind: 'implement',
    target,
    scope: target,
    notifyAs: (ended) => ofWholeSpec(plan, ended),
  };
}

/** A notification names the Spec, which is not Clean while a Task that the Run was not asked for is failed. */
async function ofWholeSpec({ project, spec, tasks }: ImplementPlan, ended: RunEnded): Promise<RunEnded> {
  const failed: string[] = [];
  for (const task of ended.outcome === 'Clean' ? spec.tasks.filter((one) => !tasks.includes(one)) : []) {
    if (
      task.status === 'failed' ||
      (task.status !== 'completed' && (await isOnlyMarked(project.repository, 'HEAD', task.path)))
    )
      failed.push(task.id);
  }
  return failed.length === 0
    ? ended
    : { ...ended, outcome: 'Unresolved', reason: `${someOf(failed)} had failed before` };
}

export function checkRequestOf(plan: ImplementPlan): CheckRequest {
  return {
    command: plan.repositoryCheck,
    onRed: 'refuse',
    allowRed: plan.request.allowRed,
    repairs: preconditionRepairs(plan),
    documents: plan.location.folder,
  };
}
