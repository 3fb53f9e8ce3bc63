import { WorkspacePool } from '../workspace/pool.ts';
import { commitRules } from './committer.ts';
import type { RunSetup } from './run.ts';
import { assertRoomForRun } from './run-locks.ts';

/** Refuses, before anything is changed, a Run that could not work on `commit` or could not commit. */
export async function preflightLanding(
  { project, config, invocation }: Pick<RunSetup, 'project' | 'config' | 'invocation'>,
  commit: string,
): Promise<void> {
  assertRoomForRun(project.stateDir, config.runs.max_active, invocation.env);
  await commitRules(project.repository);
  await new WorkspacePool(project.repository, config, invocation).preflight(commit);
}
