import { oneLine } from '../system/text.ts';
import { type CommandRun, type Sample, TEMPORARY_FAILURE } from './sample.ts';
import type { Evidence, Rejection, RejectionReason } from './verdict.ts';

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

export function describeRun({ command, exitCode, timedOut, install }: CommandRun): string {
  if (install) return `the dependencies could not be installed: ${quoteCommand(command)} failed`;
  if (timedOut) return `${quoteCommand(command)} timed out (verification.timeout)`;
  return `${quoteCommand(command)} exited ${exitCode}${exitCode === TEMPORARY_FAILURE ? ', a temporary failure, twice' : ''}`;
}

function reasonFor(failures: readonly CommandRun[]): RejectionReason {
  if (failures.some((run) => run.install)) return 'install-failed';
  if (failures.some((run) => run.timedOut)) return 'timeout';
  return failures.every((run) => run.exitCode === TEMPORARY_FAILURE) ? 'temporary-failure' : 'still-red';
}
