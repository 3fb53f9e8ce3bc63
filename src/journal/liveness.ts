import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../system/files.ts';
import { liveOwnerOf } from '../system/lock.ts';
import type { RunEnded } from './events.ts';
import { isRunId, type RunFiles } from './run-folder.ts';

/** The ending of a Run whose owner died before it could write one. */
export const OWNER_DIED: RunEnded = {
  type: 'run-ended',
  outcome: 'Failed',
  reason: 'its owner died',
  next: 'Run the same command again to continue.',
  abandoned: true,
};

export function isLive(files: RunFiles): boolean {
  return liveOwnerOf(files.lock) !== undefined;
}

/** Its owner died, and nobody has looked yet for the edits that it left. */
export function awaitsRecovery(files: RunFiles): boolean {
  return existsSync(files.lock) && !isLive(files);
}

/** The Runs that are live or await recovery, oldest first. */
export function listLockedRuns(stateDir: string): string[] {
  return listFolder(join(stateDir, 'locks')).filter(isRunId);
}
