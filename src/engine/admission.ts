// `runs.max_active` counts the Runs of every repository on this machine; 0 is no limit.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { knownStateDirs } from '../journal/known-projects.ts';
import { isLive, listLockedRuns } from '../journal/liveness.ts';
import { runFiles } from '../journal/run-folder.ts';
import { RoundfixError } from '../system/errors.ts';
import type { Run, RunSetup } from './run.ts';

const POLL_MS = 400;

export function assertRoomForRun(setup: RunSetup): void {
  const limit = setup.config.runs.max_active;
  const active = liveRuns(setup).filter(({ isWaiting }) => !isWaiting);
  if (limit === 0 || active.length < limit) return;
  throw new RoundfixError('preflight', `${active.length} Runs are active, which is all that runs.max_active allows`, {
    hint: 'Wait for one of those in `roundfix runs list --all`, or raise runs.max_active in ~/.roundfix/config.yml.',
  });
}

/**
 * Waits until fewer Runs than the limit are active or have waited longer. A Run stops waiting first and counts
 * again afterwards, so of two that start together at least one sees the other, and no lock is needed.
 */
export async function awaitTurn(run: Run): Promise<void> {
  const limit = run.config.runs.max_active;
  const hasRoom = (): boolean =>
    limit === 0 ||
    liveRuns(run.setup).filter(({ id, isWaiting }) => id !== run.id && (!isWaiting || id < run.id)).length < limit;
  for (let polls = 0; ; polls++) {
    if (polls === 0 || hasRoom()) {
      rmSync(run.files.waiting, { force: true });
      if (hasRoom()) return;
      writeFileSync(run.files.waiting, '');
    }
    if (polls === 0) run.record({ type: 'queued', limit });
    await run.pause(POLL_MS);
    run.budget.renew();
  }
}

function liveRuns({ project, invocation }: RunSetup): { id: string; isWaiting: boolean }[] {
  return [...new Set([project.stateDir, ...knownStateDirs(invocation.env)])].flatMap((stateDir) =>
    listLockedRuns(stateDir).flatMap((id) => {
      const files = runFiles(stateDir, id);
      return isLive(files) ? { id, isWaiting: existsSync(files.waiting) } : [];
    }),
  );
}
