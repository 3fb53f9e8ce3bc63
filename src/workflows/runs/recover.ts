import { loadConfig } from '../../config/load.ts';
import type { Project } from '../../engine/project.ts';
import { recoverRun } from '../../engine/recovery.ts';
import type { RunEnded } from '../../journal/events.ts';
import type { Invocation } from '../../system/invocation.ts';
import { WorkspacePool } from '../../workspace/pool.ts';

/** Does for one dead Run what the next Run of its kind would: pins its unsaved work, and ends its journal. */
export function recover(project: Project, invocation: Invocation, runId: string, ending?: RunEnded): Promise<boolean> {
  const config = loadConfig(project.repository.root, invocation);
  return recoverRun(project, new WorkspacePool(project.repository, config, invocation), runId, ending);
}
