import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { knownStateDirs } from '../journal/known-projects.ts';
import { isRunId, runFiles } from '../journal/run-folder.ts';
import { isLive } from '../journal/run-summary.ts';
import { RoundfixError } from '../system/errors.ts';
import { listFolder } from '../system/files.ts';
import { claimLock } from '../system/lock.ts';
import type { Environment } from '../system/process.ts';

/**
 * Takes a lock on each subject, such as `branch feat/x` or `Spec x`, for one Run: all or none.
 * Returns the function that releases them.
 */
export function lockSubjects(stateDir: string, subjects: readonly string[], runId: string): () => void {
  const held: (() => void)[] = [];
  const release = (): void => {
    for (const releaseOne of held.splice(0)) releaseOne();
  };
  try {
    // In one order, so that of two rivals one always gets them all.
    for (const subject of [...new Set(subjects)].sort()) {
      const claim = claimLock(subjectLockPath(stateDir, subject), runId);
      if (claim.kind === 'busy') {
        const { purpose, pid, host } = claim.owner;
        throw new RoundfixError(
          'preflight',
          `another Run is active on ${subject}: ${purpose} (pid ${pid} on ${host})`,
          {
            hint: `Watch it with \`roundfix attach ${purpose}\`, or end it with \`roundfix stop ${purpose}\`.`,
          },
        );
      }
      held.push(claim.release);
    }
  } catch (error) {
    release();
    throw error;
  }
  return release;
}

export function subjectLockPath(stateDir: string, subject: string): string {
  const digest = createHash('sha256').update(subject).digest('hex').slice(0, 8);
  return join(stateDir, 'locks', `${subject.replace(/\W+/g, '-').slice(0, 60)}-${digest}`);
}

/** `limit` is `runs.max_active`, which counts the Runs of every repository; 0 is no limit. */
export function assertRoomForRun(stateDir: string, limit: number, env: Environment): void {
  const active = [...new Set([stateDir, ...knownStateDirs(env)])].flatMap((place) =>
    listFolder(join(place, 'locks')).filter((name) => isRunId(name) && isLive(runFiles(place, name))),
  );
  if (limit === 0 || active.length < limit) return;
  throw new RoundfixError('preflight', `${active.length} Runs are active, which is all that runs.max_active allows`, {
    hint: 'Wait for one of those in `roundfix runs list --all`, or raise runs.max_active in ~/.roundfix/config.yml.',
  });
}
