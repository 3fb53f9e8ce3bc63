import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { isRunId } from '../journal/run-folder.ts';
import { RoundfixError } from '../system/errors.ts';
import { listFolder } from '../system/files.ts';
import { claimLock, isAlive, readOwner } from '../system/lock.ts';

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

/** `limit` is `runs.max_active`, where 0 is no limit. */
export function assertRoomForRun(stateDir: string, limit: number): void {
  const active = listFolder(join(stateDir, 'locks')).filter((name) => {
    const owner = isRunId(name) ? readOwner(join(stateDir, 'locks', name)) : undefined;
    return owner !== undefined && isAlive(owner);
  });
  if (limit === 0 || active.length < limit) return;
  throw new RoundfixError('preflight', `${active.length} Runs are active, which is all that runs.max_active allows`, {
    hint: 'Wait for one of those in `roundfix runs list`, or raise runs.max_active in ~/.roundfix/config.yml.',
  });
}
