import type { Environment } from '../system/process.ts';
import type { TestReport } from '../toolchains/runners/test-report.ts';
import type { Check, CheckEvent, ItemRef } from './request.ts';
import type { Evidence } from './verdict.ts';

/** The exit code by which a check says "try again later". */
export const TEMPORARY_FAILURE = 75;

/** A tree to run checks on, and on whose behalf. */
export interface Target {
  subject: ItemRef;
  corner: CheckEvent['corner'];
  /** The commit that `tree` is a change to. */
  base: string;
  tree: string;
}

export interface SampleRequest extends Target {
  check: Check;
  /** Shows the tree as a clean commit, as CI will see it. Otherwise its change to `base` shows as uncommitted edits. */
  committed?: boolean;
  /** More checks of the same tree follow, so a log of success need not take the attempt's name. */
  more?: boolean;
  /** A limit for each command, where that is below `verification.timeout`. */
  timeoutMs?: number;
}

export interface CommandRun extends Evidence {
  timedOut: boolean;
  durationMs?: number;
  /** This was the installation of the tree's dependencies, or `worktree.reset`, and no check ran. */
  install?: boolean;
  reset?: boolean;
  /** It was stopped, and counts as timed out, because it had begun to wait for changes. */
  watched?: 'untold' | 'despite-ci';
  /** It failed, and said that an address was in use. */
  lostPort?: boolean;
  /** The account in the JUnit XML that it wrote. */
  written?: TestReport;
  /** It reads `ROUNDFIX_BASE`, and so may choose its tests by what has changed. */
  selective?: boolean;
}

/** One run of a check on a pristine checkout. */
export interface Sample {
  runs: CommandRun[];
  failures: CommandRun[];
  /** What the commands inherited. */
  env: Environment;
}

/** What one or two samples of a tree came to. */
export interface SampleOutcome {
  color: 'green' | 'red' | 'flaky';
  /** The first sample, or of two that disagree the green one. */
  sample: Sample;
  /** The first command that failed, in any of them. */
  failure?: CommandRun;
}

export function outcomeOf(first: Sample, second?: Sample): SampleOutcome {
  const failure = first.failures[0] ?? second?.failures[0];
  const green = [first, second].find((sample) => sample?.failures.length === 0);
  if (!failure) return { color: 'green', sample: first };
  return { color: green ? 'flaky' : 'red', sample: green ?? first, failure };
}

/** A timeout would only cost as much again, and a temporary failure has had its retry. */
export function isFinal({ failures }: Sample): boolean {
  return failures.some((run) => run.timedOut || run.exitCode === TEMPORARY_FAILURE);
}
