import type { AgentChoice } from '../../agents/profiles.ts';
import { ownerOf } from '../../engine/rival-keys.ts';
import type { ItemSettled, JournalRecord, Planned, RunEnded, RunStarted } from '../../journal/events.ts';
import type { Job } from '../../journal/job-events.ts';
import { isLive, OWNER_DIED } from '../../journal/liveness.ts';
import { readJournal } from '../../journal/reader.ts';
import { runFiles } from '../../journal/run-folder.ts';
import { applyRecord, emptyRunState, type ItemState } from '../../journal/run-state.ts';
import type { Environment } from '../../system/process.ts';
import { wordsOf } from '../runs/item-words.ts';
import { type Spending, spendingOf } from '../runs/spending.ts';

export type Cost = Pick<Spending, 'tokens' | 'costUsd'>;

export interface ItemDigest extends Partial<Omit<ItemSettled, 'type' | 'item' | 'evidence'>>, Cost {
  key: string;
  title: string;
  /** The output of the check that failed. */
  log?: string;
  /** Who took its last turn. */
  agent?: AgentChoice;
}

/** What `status` and `answer` need of one Run's journal. */
export interface Digest
  extends Pick<RunStarted, 'kind' | 'target' | 'scope' | 'branch' | 'checkout' | 'command'>,
    Cost {
  id: string;
  /** When its first and its last record were written. */
  started: string;
  updated: string;
  /** Only a live Run has none. */
  ended?: Pick<RunEnded, 'outcome' | 'reason' | 'next' | 'abandoned' | 'changes'>;
  /** What `branch` was called when the Run began, if it has been renamed. */
  formerBranch?: string;
  job?: Job;
  pullRequest?: string;
  planned: Pick<Planned['items'][number], 'item' | 'done'>[];
  /** Those that change something, in the order in which they began. */
  items: ItemDigest[];
  /** For a live Run: the newest record about each item, and under '' the newest of all. */
  latest?: Record<string, JournalRecord>;
}

/** A reviewer's turn and one of several rival proposals are steps of other work. */
const STEPS = ['review', 'proposal'];
const SHOWS_PROGRESS = ['queued', 'item-started', 'turn-started', 'activity', 'check'];

/** Undefined where the journal has not begun. `isFinal` says that it holds the Run's ending. */
export function digestRun(stateDir: string, id: string, env: Environment): (Digest & { isFinal: boolean }) | undefined {
  const files = runFiles(stateDir, id);
  // The lock is read first: an owner that ends in between has by then written its own ending.
  const live = isLive(files);
  const state = emptyRunState();
  const extras: Pick<Digest, 'job' | 'pullRequest'> = {};
  const latest: Digest['latest'] = {};
  let newName: string | undefined;
  for (const record of readJournal(files.journal)) {
    applyRecord(state, record);
    if (record.type === 'job') extras.job = record.job;
    if (record.type === 'pull-request') extras.pullRequest = record.url;
    if (record.type === 'integrated') newName = record.branch;
    if (record.type === 'run-ended') newName = record.renamedTo ?? newName;
    if (live && SHOWS_PROGRESS.includes(record.type))
      latest[''] = latest[('item' in record && record.item) || ''] = record;
  }
  if (!state.started) return undefined;
  const { kind, target, scope, checkout, command } = state.started;
  // A review lands nothing, but is about a branch all the same.
  const named = state.started.branch ?? /^branch:(?!HEAD$)(.*)/.exec(target)?.[1];
  const branch = named && (newName ?? named);
  const ended = state.ended ?? (live ? undefined : OWNER_DIED);
  const items = [...state.items.values()];
  const { tokens, costUsd } = spendingOf(items.flatMap(({ turns }) => turns));
  return {
    ...{ id, kind, target, scope, branch, checkout, command, tokens, costUsd, ...extras },
    formerBranch: branch === named ? undefined : named,
    started: state.started.time,
    updated: state.ended?.time ?? state.updated ?? '',
    ended: ended && {
      outcome: ended.outcome,
      reason: ended.reason,
      next: ended.next,
      abandoned: ended.abandoned,
      changes: ended.changes,
    },
    planned: state.planned.map(({ item, done }) => ({ item, done })),
    items: items.filter(({ started }) => !STEPS.includes(started.kind)).map((item) => digestItem(item, items, env)),
    latest: ended ? undefined : latest,
    isFinal: state.ended !== undefined,
  };
}

function digestItem(item: ItemState, all: readonly ItemState[], env: Environment): ItemDigest {
  const { status, label, commit, reason, why, changes, evidence } = item.settled ?? {};
  const rivals = all.filter(
    (each) => each !== item && each.started.kind === 'proposal' && ownerOf(each.started.item) === item.started.item,
  );
  const { tokens, costUsd } = spendingOf([item, ...rivals].flatMap(({ turns }) => turns));
  // An older journal has no `chosen`, and says so only in words.
  const winner = rivals.find(({ settled }) => settled && (settled.chosen ?? !settled.why?.startsWith('not chosen')));
  const turn = [...(winner?.turns ?? []), ...item.turns].findLast(
    ({ ended }) => ended && ended.ending !== 'fault',
  )?.ended;
  return {
    ...{ status, label, commit, reason, why, changes, tokens, costUsd },
    key: item.started.item,
    title: item.started.title,
    log: evidence?.[0]?.log,
    said: wordsOf(item, env),
    agent: turn && { agent: turn.agent, model: turn.model, effort: turn.effort },
  };
}
