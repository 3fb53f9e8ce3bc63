import { oneLine } from '../system/text.ts';
import { type CommandRun, type Sample, TEMPORARY_FAILURE } from './sample.ts';
import {
  type Acceptance,
  type Evidence,
  LABELS,
  type Label,
  type Rejection,
  type RejectionReason,
  type Verdict,
} from './verdict.ts';

type Requirement = 'any' | 'green' | 'verified';

/** A failure, seen twice, that the change turned green. */
export interface Turned {
  run: CommandRun;
  corner: 'before' | 'tests-only';
}

/** All that a label rests on, once the checks have passed. */
export interface Grounds {
  doubts: readonly string[];
  /** A failure that another sample of the same tree did not repeat. */
  flaked?: CommandRun;
  turned?: Turned;
  /** Why that red proves too little. */
  unproven?: string;
  /** What is listed whatever the label. */
  notes?: readonly string[];
  /** No check passed, as there was none or the only one may be red. */
  unchecked?: boolean;
  /** A failure that was there before the change, and is allowed. */
  tolerated?: CommandRun;
}

const ENOUGH: Record<Requirement, readonly Label[]> = {
  any: LABELS,
  green: ['VERIFIED', 'GREEN'],
  verified: ['VERIFIED'],
};

export function labelFor({ doubts, flaked, turned, unproven, notes = [], unchecked, tolerated }: Grounds): Acceptance {
  const stillRed = tolerated ? [`${quoteCommand(tolerated.command)} is still red, as it was before`] : [];
  const accept = (label: Label, ...reasons: string[]): Acceptance => ({
    kind: 'accepted',
    label,
    why: [...reasons, ...stillRed, ...notes].join('; '),
    ...(notes.length > 0 && { notes }),
    turned: turned !== undefined,
  });
  if (flaked)
    return accept('FLAKY', `${describeRun(flaked)} in one sample and passed in another of the same tree`, ...doubts);
  if (doubts.length > 0) return accept('UNVERIFIED', ...doubts);
  if (unchecked)
    return accept('UNVERIFIED', tolerated ? 'no check passes' : 'there is no check to run; set defaults.verification');
  if (!turned)
    return accept('GREEN', `the ${tolerated ? 'other ' : ''}checks pass, but none of them failed without the change`);
  if (unproven) return accept('GREEN', `the checks pass, but ${unproven}`);
  const when = turned.corner === 'before' ? 'before the change' : 'with the new tests on the old source';
  return accept('VERIFIED', `${quoteCommand(turned.run.command)} failed ${when}, and passes now`);
}

export function enforce(acceptance: Acceptance, requirement: Requirement): Verdict {
  const { label, why } = acceptance;
  if (ENOUGH[requirement].includes(label)) return acceptance;
  return rejection('below-required', `the work is ${label}, but verification.require is ${requirement}: ${why}`);
}

export function rejection(reason: RejectionReason, why: string, runs: readonly Evidence[] = []): Rejection {
  const evidence = runs.map(({ command, exitCode, log }) => ({ command, exitCode, log }));
  return { kind: 'rejected', reason, why: oneLine(why, 800), feedback: reason !== 'temporary-failure', evidence };
}

/** The rejection of a tree on which a check failed. */
export function rejectRed({ failures }: Sample, detail = ''): Rejection {
  return rejection(reasonFor(failures), failures.map(describeRun).join('; ') + detail, failures);
}

export function quoteCommand(command: string): string {
  return `\`${oneLine(command, 120)}\``;
}

export function describeRun({ command, exitCode, timedOut, install, reset, watched }: CommandRun): string {
  if (reset) return `worktree.reset failed: ${quoteCommand(command)}`;
  if (watched) return `${quoteCommand(command)} stayed to watch for changes, and was stopped`;
  if (install) return `the dependencies could not be installed: ${quoteCommand(command)} failed`;
  if (timedOut) return `${quoteCommand(command)} timed out (verification.timeout)`;
  return `${quoteCommand(command)} exited ${exitCode}${exitCode === TEMPORARY_FAILURE ? ', a temporary failure, twice' : ''}`;
}

function reasonFor(failures: readonly CommandRun[]): RejectionReason {
  if (failures.some((run) => run.install)) return 'install-failed';
  if (failures.some((run) => run.timedOut)) return 'timeout';
  return failures.every((run) => run.exitCode === TEMPORARY_FAILURE) ? 'temporary-failure' : 'still-red';
}
