import { hostname } from 'node:os';
import { join } from 'node:path';
import { isRunId } from '../journal/run-folder.ts';
import { digest } from '../system/digest.ts';
import { RoundfixError } from '../system/errors.ts';
import { claimLock, type Owner } from '../system/lock.ts';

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
      if (claim.kind === 'busy') throw refusal(subject, claim.owner);
      held.push(claim.release);
    }
  } catch (error) {
    release();
    throw error;
  }
  return release;
}

function subjectLockPath(stateDir: string, subject: string): string {
  return join(stateDir, 'locks', `${subject.replace(/\W+/g, '-').slice(0, 60)}-${digest(subject, 8)}`);
}

function refusal(subject: string, { purpose, pid, host }: Owner): RoundfixError {
  const owner = `${purpose} (pid ${pid} on ${host})`;
  if (!isRunId(purpose)) {
    return new RoundfixError('preflight', `${subject} is held for ${owner}`, { hint: 'Try again once that is over.' });
  }
  const hint =
    host === hostname()
      ? `Watch it with \`roundfix attach ${purpose}\`, or end it with \`roundfix stop ${purpose}\`.`
      : `This host is ${hostname()}. If that Run is gone, say so with \`roundfix stop ${purpose} --force --owner-identity-unreadable\`.`;
  return new RoundfixError('preflight', `another Run is active on ${subject}: ${owner}`, { hint });
}
