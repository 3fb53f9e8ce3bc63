import type { Config } from '../../../config/schema.ts';
import type { Project } from '../../../engine/project.ts';
import { toRoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';

/** Something that `setup` can put right by itself. */
export type Mend = { kind: 'install'; agent: string; npm: string } | { kind: 'skills'; folders: string[] };

export interface CheckStatus {
  status: 'ok' | 'failed' | 'skipped';
  detail: string;
  next?: string;
  mend?: Mend;
  /** What does not fit in one line, such as the end of a check's output. */
  lines?: string[];
}

export interface Diagnosis extends CheckStatus {
  name: string;
}

export interface DoctorRequest {
  invocation: Invocation;
  /** Missing outside a repository. */
  project: Project | undefined;
  config: Config;
}

export const ok = (detail: string): CheckStatus => ({ status: 'ok', detail });
export const skipped = (detail: string, next?: string): CheckStatus => ({ status: 'skipped', detail, next });
export const failed = (detail: string, next?: string, mend?: Mend): CheckStatus => ({
  status: 'failed',
  detail,
  next,
  mend,
});

export const NO_REPOSITORY = skipped('not in a git repository');

/** One check that throws is one failed line, and the others go on. */
export async function examine(name: string, check: () => CheckStatus | Promise<CheckStatus>): Promise<Diagnosis> {
  try {
    return { name, ...(await check()) };
  } catch (thrown) {
    const error = toRoundfixError(thrown);
    if (error.kind === 'interrupted') throw error;
    return { name, ...failed(error.located, error.hint) };
  }
}
