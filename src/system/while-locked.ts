import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, RoundfixError } from './errors.ts';

/**
 * Runs a short read-then-write of `file` that no other process may come between. This lock is freed by age, so
 * `section` is synchronous and brief; what lasts as long as a Run takes an owner's lock from `lock.ts`.
 */
export async function whileLocked<T>(file: string, section: () => T): Promise<T> {
  const { default: lockfile } = await import('proper-lockfile');
  mkdirSync(dirname(file), { recursive: true });
  const retries = { retries: 60, minTimeout: 10, maxTimeout: 250 };
  const release = await lockfile
    .lock(file, { realpath: false, retries, onCompromised() {} })
    .catch((error: unknown) => {
      if (errorCode(error) !== 'ELOCKED') throw error;
      const hint = 'Run the same command again.';
      throw new RoundfixError('preflight', 'another command is writing this file', { file, hint });
    });
  try {
    return section();
  } finally {
    await release();
  }
}
