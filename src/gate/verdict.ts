/** Strongest first. */
export const LABELS = ['VERIFIED', 'GREEN', 'UNVERIFIED', 'FLAKY'] as const;
export type Label = (typeof LABELS)[number];

export const needsLook = (label: string | null | undefined): boolean => label === 'UNVERIFIED' || label === 'FLAKY';

/** The first of those with the weakest label. */
export function weakest<T extends { label?: string }>(judged: readonly T[]): T | undefined {
  return LABELS.flatMap((label) => judged.find((each) => each.label === label) ?? []).at(-1);
}

export type RejectionReason =
  | 'still-red'
  | 'timeout'
  | 'temporary-failure'
  | 'no-change'
  | 'test-tamper'
  /** Conflict markers, a nested repository, a symlink out of the tree, or a secret. */
  | 'unsafe-change'
  | 'install-failed'
  /** The checks pass, but with a label below `verification.require`. */
  | 'below-required'
  /** The checks were meant to fail, and passed. */
  | 'not-red';

/** The run of a command that a rejection rests on. */
export interface Evidence {
  command: string;
  exitCode: number;
  /** The absolute path of its output. */
  log: string;
}

export interface Acceptance {
  kind: 'accepted';
  label: Label;
  /** One line that names the evidence for the label. */
  why: string;
  /** A check that was red is green now, whatever the label. */
  turned?: boolean;
  /** What is only listed, and does not lower the label. `why` ends with these. */
  notes?: readonly string[];
}

export interface Rejection {
  kind: 'rejected';
  reason: RejectionReason;
  /** One line, for the report and for the agent. */
  why: string;
  /** Whether it is worth a feedback turn. */
  feedback: boolean;
  evidence: Evidence[];
}

export type Verdict = Acceptance | Rejection;
