import type { Checks, ItemRef, Policy } from '../gate/request.ts';
import type { Acceptance, Evidence, RejectionReason } from '../gate/verdict.ts';
import type { Change, TreeEdits } from '../git/trees.ts';

export type Role = 'implement' | 'qa' | 'repair' | 'resolve' | 'review' | 'fix' | 'plan' | 'red' | 'green' | 'simplify';

/** Whom an agent's turn is for, and what it is given. */
export interface Assignment {
  /** The Task id, `batch-NNN` or `round-N`: what the agent gets as ROUNDFIX_WORK_ITEM. */
  id: string;
  /** Files its kept work and names it in the journal, where `id` is not unique or not stable across reruns. */
  key?: string;
  /** What progress, events and reports call it in place of `key`. No two items of a Run share one. */
  name?: string;
  title: string;
  /** `task`, `qa`, `batch`, `review` and so on. */
  kind: string;
  role: Role;
  /** The profile that staffs it, unless `agent` names one agent. */
  category: string;
  agent?: string;
  /** The assigned files, relative to the workspace. */
  files?: readonly string[];
  /** Files to put in the workspace's HANDOUT_FOLDER, by name. They are read back after each turn, and never land. */
  handouts?: Readonly<Record<string, string>>;
  /** The texts that its work answers, such as a Task's. Work that was kept for other texts goes back to an agent. */
  asks?: string | readonly string[];
  /** The whole first prompt, for work on `base`. The engine adds what it knows of earlier attempts. */
  prompt(base: string): string | Promise<string>;
  turnTimeoutMs?: number;
  /** Whether the work can be done without by now, so that a long wait for its agent is given up. */
  isSpare?(): boolean;
}

/** An agent's work, as it left it. */
export interface Proposal {
  /** A pinned commit whose parent is `base`. */
  snapshot: string;
  base: string;
  tree: string;
  /** Missing where no agent made it. */
  agent?: string;
  answer: string;
  /** What its agent said over the turns that made it, bounded and safe to show. */
  said?: string;
  handouts: Readonly<Record<string, string>>;
  /** Its turn did not come to an end, so it fails with this unless a check shows that the work is done. */
  unfinished?: Objection;
}

/** A proposal merged onto what has landed, with the bookkeeping: the very tree that is judged. */
export interface Candidate {
  proposal: Proposal;
  onto: string;
  tree: string;
  changes: readonly Change[];
}

export type FailureReason =
  | RejectionReason
  | 'agent-failed'
  | 'blocked'
  /** Its turn was cut off or promised more, and no check turned green. */
  | 'unfinished'
  /** A person's message came before it could land. No item ends so. */
  | 'superseded'
  | 'conflict'
  | 'hook-refused'
  /** The checks could not run on the unchanged tree, so no agent was called. */
  | 'unrunnable'
  /** It broke a rule of the workflow's own. */
  | 'not-allowed';

export interface Objection {
  reason: FailureReason;
  why: string;
  /** Whether it is worth a feedback turn. */
  feedback: boolean;
  evidence?: Evidence[];
}

export interface CommitMessage {
  subject: string;
  body?: string;
  /** The engine adds Roundfix-Verdict and Roundfix-Tree. */
  trailers?: Readonly<Record<string, string>>;
}

/** All that a workflow supplies to the one loop. */
export interface WorkItem extends Assignment {
  checks: Checks;
  policy: Policy;
  /** Text that describes the work, for the sample on the unchanged tree. */
  describes?: string;
  /** 2, the default, allows the feedback turn. */
  turns?: 1 | 2;
  /** Edits that the agent finds already made, as a tree on top of the tip. They land with its own. */
  seed?: string;
  /** Edits to frozen files that the agent finds for its information, such as `status: in_progress`. */
  setting?(earlier: Proposal | undefined): Promise<TreeEdits>;
  /** Whole files that `setting` adds. That they do not land is worth no note. */
  shown?: readonly string[];
  /** Picks changes that never land, beside those that the Run's Rules protect: each is put back as the base has it. */
  frozen?(change: Change): boolean;
  /** The only way past the Rules: a protected path that a person has allowed this work to change. */
  mayChange?(path: string): boolean;
  /** Paths that Roundfix writes or assigned. A change to them alone is no change. */
  bookkeeping?: readonly string[];
  /** Roundfix's own edits to the merged tree, such as a status and a tick. */
  keepBooks?(proposal: Proposal, merged: string): Promise<TreeEdits>;
  /** The workflow's own rules. `screen` runs before the checks and spares them; `inspect` runs after, whatever they said. */
  screen?(candidate: Candidate): Promise<Objection | undefined>;
  inspect?(candidate: Candidate, subject: ItemRef): Promise<Objection | undefined>;
  /** Reasons that lower the label of accepted work to `UNVERIFIED`. */
  doubts?(candidate: Candidate): Promise<string[]>;
  /** Why work that was accepted, and has landed, still fails the item: a QA Report that says `fail`. */
  shortfall?(candidate: Candidate): Promise<Objection | undefined>;
  /** Rewrites the engine's feedback prompt. */
  rewordFeedback?(prompt: string): string;
  /** How it lands. Without this it is held: judged and returned, with no commit. */
  commit?(candidate: Candidate): CommitMessage | Promise<CommitMessage>;
}

/** How one of several proposals was chosen. */
export interface Contest {
  why: string;
  proposals: {
    number: number;
    agent?: string;
    chosen: boolean;
    /** An accepted proposal has a label, and a rejected one a reason. */
    label?: string;
    reason?: string;
    why: string;
    /** The file that keeps one that was not chosen. */
    patch?: string;
  }[];
}

export type Settlement =
  | {
      status: 'completed';
      verdict: Acceptance;
      candidate: Candidate;
      /** Missing where the item is held, or changed nothing at all. */
      commit?: string;
      /** The agent's summary and caveats. */
      said?: string;
      contest?: Contest;
    }
  | {
      status: 'failed';
      objection: Objection;
      /** The agent's last work, where it did any, and the ref that keeps it. */
      proposal?: Proposal;
      keptAt?: string;
      /** What landed all the same, where the failure is a shortfall. */
      commit?: string;
      /** The agent's own words; its whole message where that is a question. */
      said?: string;
      contest?: Contest;
    };
