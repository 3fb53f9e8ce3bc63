import { loadConfig } from '../../config/load.ts';
import { endDeadRun, recoverRun } from '../../engine/recovery.ts';
import { OWNER_DIED, type RunSummary } from '../../journal/run-summary.ts';
import type { Invocation } from '../../system/invocation.ts';
import { WorkspacePool } from '../../workspace/pool.ts';
import { projectOf } from './find-runs.ts';

/** Does for one dead Run what the next Run of its kind would: pins its unsaved work, and ends its journal. */
export async function recover(run: RunSummary, invocation: Invocation, ending = OWNER_DIED): Promise<void> {
  // A repair works in a copy of its own, from which only the next repair can save it.
  if (run.started.kind === 'repair') return void (await endDeadRun(run.stateDir, run.id, ending));
  const project = await projectOf(run, invocation);
  const config = loadConfig(project.repository.root, invocation);
  await recoverRun(project, new WorkspacePool(project.repository, config, invocation), run.id, ending);
}
