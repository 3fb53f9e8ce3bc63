import type { Check, SharedCheck } from '../gate/request.ts';
import type { Acceptance } from '../gate/verdict.ts';
import type { Draft } from './committer.ts';
import type { Landed } from './landing-queue.ts';

/** What the tip will be like if all the work up to some place in the line lands. */
export interface Forecast {
  commit: string;
  /** The checks of that work. */
  checks: readonly Check[];
}

/** A proposal that waits to be judged on the tip. */
export interface Waiting {
  check: Check | undefined;
  /** Judges it, lands it if it is accepted, and tells whoever waits for that. It never throws. */
  landAlone(): Promise<void>;
  /** Starts its checks early, and says what it would make of `ahead`. */
  checkAhead?(ahead: Forecast): Promise<Forecast>;
  /**
   * Only for work that may share one run of the repository check with its neighbours: puts it on top of `ahead`, and
   * runs its other checks. Undefined where it fails them.
   */
  lineUp?(ahead: Forecast): Promise<Place | undefined>;
}

/** One member's place in a batch. */
export interface Place extends Forecast {
  tree: string;
  /** One sample of the parts of the repository check that this work may break. */
  passes(shared: SharedCheck): Promise<boolean>;
  /** Its whole verdict, and its commit as the hooks left it. Undefined where it must be judged alone. */
  judge(shared: SharedCheck): Promise<Judged | undefined>;
}

export interface Judged {
  verdict: Acceptance;
  draft: Draft;
  /** Journals the verdict. */
  accept(commit: string): Landed;
  /** Tells whoever waits for the work that it has landed. */
  settle(onto: string, commit: string): void;
}
