import { existsSync } from 'node:fs';
import { lockSubjects } from '../../engine/run-locks.ts';
import type { SpecStore } from './spec-store.ts';

/** Does `work` while no Run can have the Spec, or refuses because one has. */
export async function whileSpecIsIdle<T>({ stateDir }: SpecStore, slug: string, work: () => Promise<T>): Promise<T> {
  // Where no Run was ever made there is no lock to respect, and a refusal must leave nothing behind.
  if (!stateDir || !existsSync(stateDir)) return work();
  const unlock = lockSubjects(stateDir, [`spec:${slug}`], 'an edit of its files');
  try {
    return await work();
  } finally {
    unlock();
  }
}
