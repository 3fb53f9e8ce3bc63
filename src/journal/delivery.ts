import { join } from 'node:path';
import type { JournalEvent } from './events.ts';
import { readJournal } from './reader.ts';

export type Stage =
  'queued' | 'running' | 'reviewing' | 'archiving' | 'gating' | 'publishing' | 'checking' | 'merging' | 'merged';

/** Begins a Delivery Queue, in place of any before it. */
export interface QueueStarted {
  type: 'queue-started';
  id: string;
  /** In the order of delivery. */
  specs: { slug: string; folder: string; requires: string[] }[];
  /** The commit that the Specs were read from. */
  source: string;
  remote: string;
  /** The branch that the pull requests go into. */
  into: string;
  /** False where each item stops at its pull request. */
  merge: boolean;
  limits: { deadline?: string; retries?: number; tokens?: number };
  /** The agent flags, for whoever resumes it. */
  choice?: { agent?: string; model?: string; effort?: string; command?: string };
  fullAccess?: boolean;
  /** It was begun with `--foreground`, so no owner is left in the background unless one is asked for. */
  foreground?: boolean;
}

/** What is learned of an item on its way. */
export interface ItemFacts {
  branch?: string;
  /** The commit of the target branch that it began from. */
  base?: string;
  /** The commit that is being reviewed, checked or merged. */
  head?: string;
  pullRequest?: number;
  url?: string;
  warning?: string;
}

/** Written before the stage acts, so after a crash it is known what may have happened. */
export interface StageEntered extends ItemFacts {
  type: 'delivery-stage';
  slug: string;
  stage: Stage;
  /** A person asked for this with `deliver retry`. */
  retry?: boolean;
}

export interface Park {
  blocker: string;
  why: string;
  next: string;
}

interface ItemParked extends Park, ItemFacts {
  type: 'delivery-parked';
  slug: string;
}

interface RunBegun {
  type: 'delivery-run';
  slug: string;
  run: string;
}

declare module './events.ts' {
  interface EventTypes {
    'queue-started': QueueStarted;
    'delivery-stage': StageEntered;
    'delivery-parked': ItemParked;
    'delivery-run': RunBegun;
  }
}

export interface QueueItem extends ItemFacts {
  slug: string;
  folder: string;
  requires: string[];
  /** For a parked item, the stage that it was parked in. */
  stage: Stage;
  park?: Park;
  retries: number;
  runs: string[];
}

export interface QueueState {
  started: QueueStarted;
  items: QueueItem[];
}

export function queueFiles(stateDir: string): Record<'journal' | 'console' | 'retries' | 'lock', string> {
  const folder = join(stateDir, 'deliver');
  return {
    journal: join(folder, 'journal.jsonl'),
    console: join(folder, 'console.log'),
    retries: join(folder, 'retries'),
    lock: join(stateDir, 'locks', 'delivery'),
  };
}

/** One step of the fold. */
export function applyToQueue(state: QueueState | undefined, record: JournalEvent): QueueState | undefined {
  if (record.type === 'queue-started') {
    return { started: record, items: record.specs.map((spec) => ({ ...spec, stage: 'queued', retries: 0, runs: [] })) };
  }
  const change = (item: QueueItem): QueueItem => {
    if (!('slug' in record) || record.slug !== item.slug) return item;
    if (record.type === 'delivery-run') return { ...item, runs: [...item.runs, record.run] };
    if (record.type === 'delivery-parked') {
      const { blocker, why, next } = record;
      return { ...item, ...factsOf(record, item), park: { blocker, why, next } };
    }
    if (record.type !== 'delivery-stage') return item;
    const retries = item.retries + (record.retry ? 1 : 0);
    return { ...item, ...factsOf(record, item), stage: record.stage, park: undefined, retries };
  };
  return state && { ...state, items: state.items.map(change) };
}

/** The newest queue, if there has been one. */
export function readQueue(stateDir: string): QueueState | undefined {
  let state: QueueState | undefined;
  for (const record of readJournal(queueFiles(stateDir).journal)) state = applyToQueue(state, record);
  return state;
}

function factsOf(now: ItemFacts, before: ItemFacts): ItemFacts {
  const { branch = before.branch, base = before.base, head = before.head } = now;
  const { pullRequest = before.pullRequest, url = before.url, warning = before.warning } = now;
  return { branch, base, head, pullRequest, url, warning };
}
