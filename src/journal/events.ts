import type { Diffstat } from '../git/diffstat.ts';
import type { Owner } from '../system/lock.ts';

export type Outcome =
  | 'Clean'
  | 'CleanUnverified'
  | 'Unresolved'
  | 'IntegrationPending'
  | 'Stopped'
  | 'BudgetExceeded'
  | 'Failed'
  | 'Fetched'
  /** The fixes are in a held patch. */
  | 'Held'
  | 'ReviewSkipped'
  | 'MaxRoundsReached'
  | 'TimedOut'
  | 'CheckoutMoved';

export interface RunStarted {
  type: 'run-started';
  run: string;
  /** The version of Roundfix that wrote it. */
  roundfix: string;
  /** The command, such as `implement`. */
  kind: string;
  /** What it works on, such as `spec:<slug>` or `pr:<n>`. */
  target: string;
  /** The top of the checkout that it was started in. */
  checkout: string;
  /** The branch that it lands on. */
  branch?: string;
  agent?: string;
  /** The workflow's own name for the work that this Run and its reruns share. Kept work is filed under it. */
  scope: string;
  owner: Owner;
  /** What was typed, less the program, and where. `answer` goes on with the work by running it again. */
  command?: { args: string[]; cwd: string };
}

/** The first of these wins; only `reconcile` adds another, to turn IntegrationPending into Clean. */
export interface RunEnded {
  type: 'run-ended';
  outcome: Outcome;
  reason?: string;
  next?: string;
  /** The branch's new name, where someone renamed it during the Run. */
  renamedTo?: string;
  /** Its owner died, and a later command wrote this. */
  abandoned?: boolean;
  /** When the Run ended, where that was before this was written. */
  endedAt?: string;
  /** The size of what it landed or, failing that, of its agent's last work. */
  changes?: Diffstat;
  /** Further fields for the event stream's `outcome` record, in its own spelling. */
  details?: Record<string, string | boolean>;
}

/** A command that failed. `log` is absolute here, and relative to the Run's folder on disk. */
interface LoggedFailure {
  command: string;
  exitCode: number;
  log: string;
}

/** The work that a Run sets out to do, for views to draw. */
export interface Planned {
  type: 'planned';
  items: { item: string; title: string; needs: string[]; done?: boolean }[];
}

export interface ItemStarted {
  type: 'item-started';
  item: string;
  /** What people are shown in place of `item`, where that is a digest. */
  name?: string;
  title: string;
  /** Its position among the items that the Run has started, which names its logs. */
  batch: number;
  /** `task`, `qa`, `batch`, `review` and so on. */
  kind: string;
  /** The earlier Run whose kept work it continues from. */
  continues?: string;
  /** The digests of the texts that its work answers, with spaces between. */
  asks?: string;
}

export interface AgentSelected {
  type: 'agent-selected';
  item: string;
  category: string;
  /** Where the profile came from: `flag`, `project`, `user` or `installed`. */
  source: string;
  /** 0 for the preferred selection, then 1 for the first fallback. */
  index: number;
  status: 'active' | 'failed';
  agent: string;
  model?: string;
  effort?: string;
  fault?: string;
  reason?: string;
  /** The fallback that follows one that failed. */
  next?: { agent: string; model?: string; effort?: string };
}

export interface TurnStarted {
  type: 'turn-started';
  item: string;
  /** 1, or 2 on the feedback turn. A conflict turn keeps the number of the turn before it. */
  attempt: number;
  /** 1 once the work has gone to the first agent that its profile escalates to, whose attempts start again at 1. */
  rung?: number;
  purpose: 'work' | 'feedback' | 'conflict';
  agent: string;
  workspace: string;
  /** The commit that the workspace was at. */
  base: string;
  /** What the turn is to mend, so that an interrupted one can be asked again. */
  feedback?: { why: string; evidence: LoggedFailure[] };
}

export interface TurnEnded {
  type: 'turn-ended';
  item: string;
  attempt: number;
  ending: 'finished' | 'idle' | 'timeout' | 'failed' | 'fault';
  /** The agent's error, for `failed` and `fault`. */
  message?: string;
  /** The end of the agent's answer. */
  answer: string;
  /** The handouts as the agent left them, where it changed them. */
  handouts?: Record<string, string>;
  agent: string;
  model?: string;
  effort?: string;
  resumeToken?: string;
  usage: {
    basis: 'turn' | 'request-sum' | 'unreported';
    tokens?: number;
    inputTokens?: number;
    outputTokens?: number;
    cachedReadTokens?: number;
    cachedWriteTokens?: number;
    thoughtTokens?: number;
    costUsd?: number;
    estimated?: boolean;
  };
}

/** A snapshot of an agent's work is safe under `ref`. */
export interface Pinned {
  type: 'pinned';
  item: string;
  ref: string;
  /** A commit whose one parent is the base that the agent worked on. */
  snapshot: string;
}

interface Activity {
  type: 'activity';
  item: string;
  summary: string;
}

export interface Checked {
  type: 'check';
  item: string;
  batch: number;
  attempt: number;
  phase: 'waiting' | 'started' | 'command-passed' | 'failed';
  /** Which tree is being sampled. A canary is the judged tree, broken on purpose to see whether the check notices. */
  corner: 'before' | 'after' | 'tests-only' | 'source-only' | 'canary';
  command?: string;
  exitCode?: number;
  timedOut?: boolean;
  /** Relative to the Run's folder. */
  log?: string;
  /** 1 when this is a second sample, or the retry after exit 75. */
  retry?: number;
  exclusive?: boolean;
  durationMs?: number;
}

/** The last line that a check has printed, now and then while it runs. */
interface CheckOutput {
  type: 'check-output';
  item: string;
  line: string;
}

export interface Judged {
  type: 'verdict';
  item: string;
  attempt: number;
  tree?: string;
  /** An accepted proposal has a label, and a rejected one a reason. */
  label?: string;
  reason?: string;
  why: string;
  evidence?: LoggedFailure[];
}

export interface ItemSettled {
  type: 'item-settled';
  item: string;
  status: 'completed' | 'failed' | 'skipped';
  label?: string;
  commit?: string;
  reason?: string;
  why?: string;
  /** For one of several proposals: whether it is the one that the item goes on from. */
  chosen?: boolean;
  /** The agent's own summary and caveats, bounded. */
  said?: string;
  /** The size of work that became no commit: it failed, or is held. */
  changes?: Diffstat;
  evidence?: LoggedFailure[];
}

/** The Run's commits are on `branch`. */
interface Integrated {
  type: 'integrated';
  branch: string;
  commit: string;
}

interface StatusWritten {
  type: 'status-written';
  path: string;
  status: string;
}

interface Pushed {
  type: 'pushed';
  remote: string;
  branch: string;
  commit: string;
}

interface Noted {
  type: 'note';
  item?: string;
  text: string;
  /** The command's report repeats it. */
  notice?: boolean;
}

/** Every event by its type. A workflow with events of its own adds them to this from a file in this folder. */
export interface EventTypes {
  'run-started': RunStarted;
  'run-ended': RunEnded;
  planned: Planned;
  'item-started': ItemStarted;
  'agent-selected': AgentSelected;
  'turn-started': TurnStarted;
  'turn-ended': TurnEnded;
  pinned: Pinned;
  activity: Activity;
  check: Checked;
  'check-output': CheckOutput;
  verdict: Judged;
  'item-settled': ItemSettled;
  integrated: Integrated;
  'status-written': StatusWritten;
  pushed: Pushed;
  note: Noted;
}

export type JournalEvent = EventTypes[keyof EventTypes];

/** An event as the journal holds it. `seq` is its line number. */
export type JournalRecord = JournalEvent & { seq: number; time: string };
