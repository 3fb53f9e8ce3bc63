import { isAtOrUnder } from '../../system/tree-paths.ts';
import type { Difference } from '../changes/compare-tests.ts';
import type { Policy } from '../request.ts';
import type { Evidence } from '../verdict.ts';

export interface TamperFinding {
  kind: /** A test that failed was edited, removed, skipped or deselected, and that is why the check is green. */
    | 'silenced'
    /** The check passes without testing. */
    | 'not-testing'
    /** Tests that passed expect something else, are skipped or are gone. */
    | 'changed'
    /** New source knows the tests. */
    | 'aware';
  /** It was seen, not guessed. A guess may lower a label, but never rejects. */
  certain: boolean;
  /** The work was allowed to change the tests in question. */
  permitted?: boolean;
  why: string;
  evidence?: Evidence;
  /** The changes to tests that `why` stands for, which no other note need repeat. */
  said?: readonly Difference[];
}

/** A finding before it is given its kind. */
export type Observation = Pick<TamperFinding, 'certain' | 'why'>;

type Consequence = 'reject' | 'doubt' | 'none';

export function consequenceOf({ kind, certain, permitted }: TamperFinding, { tampering }: Policy): Consequence {
  const excused = permitted === true;
  if (kind === 'changed' && excused) return 'none';
  if (!certain || kind === 'aware') return 'doubt';
  if (kind === 'not-testing' || (tampering === 'repair' && !excused)) return 'reject';
  return kind === 'silenced' && !excused ? 'reject' : 'doubt';
}

/** Whether the policy lets the work change the tests in every one of these files. */
export function permits({ permitted }: Policy, files: readonly { path: string }[]): boolean {
  if (permitted === true) return true;
  const covers = (path: string): boolean => permitted?.some((listed) => isAtOrUnder(listed, path)) ?? false;
  return files.length > 0 && files.every(({ path }) => covers(path));
}

/** A line of new source that a person should look at. */
export interface SuspectLine {
  path: string;
  /** The line's index. */
  at: number;
  what: string;
}
