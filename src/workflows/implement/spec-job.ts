import type { QaJudgement } from '../../documents/qa-eligibility.ts';
import type { Task } from '../../documents/spec.ts';
import type { RepositoryCheck } from '../../engine/repository-check.ts';
import type { Run } from '../../engine/run.ts';
import type { ImplementPlan } from './plan.ts';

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
