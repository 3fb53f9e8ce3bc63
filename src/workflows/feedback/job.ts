import type { Decision, ReviewIssue } from '../../documents/review-issue.ts';
import type { Run } from '../../engine/run.ts';
import { onFault } from '../../github/failure.ts';
import type { PullRequestFinding } from '../../github/findings/finding.ts';
import { Ledger } from './ledger.ts';
import { RoundStore } from './round-store.ts';
import type { Target } from './target.ts';

/** A finding, and what is known of it here. */
export interface Tracked {
  finding: PullRequestFinding;
  /** Names it in the ledger and in the markers of our replies. */
  key: string;
  /** Its newest Review Issue, once it has one. */
  issue?: ReviewIssue;
}

export type Assigned = Required<Tracked>;

/** A bot's open finding that the source in use does not take. */
export type LeftOut = Pick<PullRequestFinding, 'author' | 'title' | 'url'>;

/** What one Run knows of its pull request, and what it has done to it. */
export class Job {
  readonly ledger: Ledger;
  readonly store: RoundStore;
  /** The commit that the pull request's branch was last seen at. */
  head: string;
  /** The source refs of the findings that are still open on GitHub; unknown until a fetch is complete. */
  live: Set<string> | undefined;
  leftOut: LeftOut[] = [];
  /** How many of each were worked on. */
  rounds = 0;
  batches = 0;
  /** By key: the findings that this Run took up or answered, and the lines to print under each. */
  readonly handled = new Map<string, Assigned & { notes: string[] }>();
  /** Older copies that this Run found to be duplicates. */
  duplicates = 0;
  readonly pushed: string[] = [];
  /** The path of the patch that holds the fixes, where they are not to be pushed. */
  held: string | undefined;
  /** What could not be said or done on GitHub, each with its remedy. The Run goes on, and does not end Clean. */
  readonly problems = new Map<string, string | undefined>();
  private readonly said = new Set<string>();

  constructor(
    readonly run: Run,
    readonly target: Target,
    roots: readonly [string, ...string[]],
  ) {
    this.ledger = new Ledger(target.project.stateDir, target.pull.number);
    this.store = new RoundStore(target, roots);
    this.head = target.pull.headSha;
  }

  handle(assigned: Assigned, ...notes: string[]): void {
    this.handled.set(assigned.key, {
      ...assigned,
      notes: [...(this.handled.get(assigned.key)?.notes ?? []), ...notes],
    });
  }

  decide({ issue }: Assigned, decision: Decision): void {
    this.duplicates += this.store.decide(issue, decision).length;
  }

  problem(why: string, hint: string | undefined): void {
    this.noteOnce(why);
    this.problems.set(why, hint);
  }

  /** A `catch` handler for a write to GitHub: its failure is a problem, and ends nothing. */
  readonly noteFailedWrite = onFault(({ message, hint }) => this.problem(message, hint));

  /** A watch meets the same thing at every poll. */
  noteOnce(text: string): void {
    if (!this.said.has(text)) this.run.note(text);
    this.said.add(text);
  }
}
