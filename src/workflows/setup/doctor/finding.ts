import type { Config } from '../../../config/schema.ts';
import type { Project } from '../../../engine/project.ts';
import { toRoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';

/** Something that `setup` can put right by itself. */
export type Mend = { kind: 'install'; agent: string; npm: string } | { kind: 'skills'; folders: string[] };

export interface Outcome {
  status: 'ok' | 'failed' | 'skipped';
  detail: string;
  next?: string;
  mend?: Mend;
}

export interface Finding extends Outcome {
  name: string;
}

export interface Patient {
  invocation: Invocation;
  /** Missing outside a repository. */
  project: Project | undefined;
  config: Config;
}

export const ok = (detail: string): Outcome => ({ status: 'ok', detail });
export const skipped = (detail: string, next?: string): Outcome => ({ status: 'skipped', detail, next });
export const failed = (detail: string, next?: string, mend?: Mend): Outcome => ({
  status: 'failed',
  detail,
  next,
  mend,
});

/** One check that throws is one failed line, and the others go on. */
export async function examine(name: string, check: () => Outcome | Promise<Outcome>): Promise<Finding> {
  try {
    return { name, ...(await check()) };
  } catch (thrown) {
    const error = toRoundfixError(thrown);
    if (error.kind === 'interrupted') throw error;
    return { name, ...failed(error.located, error.hint) };
  }
}
