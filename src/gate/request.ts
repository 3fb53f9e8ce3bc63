import type { Checked } from '../journal/events.ts';

/** Commands that run in order on one pristine checkout. */
export interface Check {
  commands: readonly string[];
  /** Goes on after a failure, so that all failures are reported at once. */
  independent?: boolean;
}

/** The checks for one piece of work, frozen before its agent starts. */
export interface Checks {
  /** The work's own check, such as a Task's Verification. */
  own?: Check;
  /** The repository check, as one line even where each package has its own. */
  repository?: string;
  /** Other checks that must pass, such as those of the work that landed meanwhile. */
  others?: readonly Check[];
  /** The repository check was red on entry, and need only get no worse. */
  allowRed?: boolean;
}

export interface Policy {
  /** `repair` rejects every change to what the old tests expect. */
  tampering: 'standard' | 'repair';
  /** Whether the work may change existing tests: all of them, or those in these files. */
  permitted?: true | readonly string[];
  /** A proposal that changes nothing but bookkeeping may be accepted. */
  allowNoChange?: boolean;
  /** `red` accepts only a proposal whose checks fail, as the first turn of a TDD round must. */
  expect?: 'green' | 'red';
}

/** Names the work in log files and events. */
export interface ItemRef {
  item: string;
  batch: number;
  /** 0 before the agent's first turn. */
  attempt: number;
}

/** What the checks said of the unchanged tree. */
export type BaselineResult = CheckResult & {
  /** The inferred checks of packages that did not get to their tests, and so do not count. */
  leftOut?: { command: string; log?: string }[];
};

type CheckResult =
  | { kind: 'green' }
  | { kind: 'red'; command: string; exitCode: number; log: string; timedOut: boolean }
  /** Two samples disagreed. */
  | { kind: 'flaky'; command: string; log: string }
  /** A command cannot be parsed, or its program is missing, or the dependencies cannot be installed. */
  | { kind: 'unrunnable'; command: string; why: string; log?: string };

export interface BaselineRequest {
  subject: ItemRef;
  /** The commit to run on. */
  base: string;
  check: Check;
  /** The repository check, which is sampled apart where `check` includes it, so that its result is shared. */
  repository?: string;
  /** Text that describes the work. A missing program that it names is taken to be one that the work creates. */
  describes?: string;
  /** Which results are sampled a second time now. A red that is not is sampled again while the agent works. */
  confirm: 'none' | 'red' | 'both';
  /** A package's inferred check is red, and not left out, where it fails before its tests. `repair` mends that too. */
  strict?: boolean;
  /** What an earlier Run saw of this tree may stand in for a sample. */
  trustsEarlierRuns?: boolean;
}

/** The one run of the repository check that a batch shares. */
export interface SharedCheck {
  /** The commit that the batch lands on. */
  base: string;
  /** The tree of its last member. */
  tree: string;
}

export interface JudgeRequest {
  subject: ItemRef;
  /** The commit that the checks ran on before the work. */
  entry: string;
  /** The commit that the proposal would land on: `entry`, or what has landed since. */
  onto: string;
  /** The tree to judge: `onto` with the proposal and the bookkeeping. */
  tree: string;
  /** Files and folders that Roundfix writes or assigned. A change there alone is no change, and judges nothing. */
  bookkeeping: readonly string[];
  checks: Checks;
  policy: Policy;
  /** The workflow's own reasons why a person should look, whatever the checks say. */
  doubts?: readonly string[];
  /** Where the repository check is run, if not on `tree`. */
  shared?: SharedCheck;
}

/** One step of judging, for the journal. */
export type CheckEvent = Omit<Checked, 'type'>;
