import { loadConfig } from '../../config/load.ts';
import { endDeadRun, recoverRun } from '../../engine/recovery.ts';
import { OWNER_DIED } from '../../journal/liveness.ts';
import type { RunSummary } from '../../journal/run-summary.ts';
import type { Invocation } from '../../system/invocation.ts';
import { WorkspacePool } from '../../workspace/pool.ts';
import { projectOf } from './find-runs.ts';

/** Does for one dead Run what the next Run of its kind would: pins its unsaved work, and ends its journal. */
export async function recover(run: RunSummary, invocation: Invocation, ending = OWNER_DIED): Promise<void> {
  // A repair works in a copy of its own, from which only the next repair can save it.
  const project = run.started.kind === 'repair' ? undefined : await projectOf(run, invocation);
  if (project) {
    const config = loadConfig(project.repository.root, invocation);
    await recoverRun(project, new WorkspacePool(project.repository, config, invocation), run.id, ending);
  } else {
    await endDeadRun(run.stateDir, run.id, ending);
  }
}
