import type {
  ItemSettled,
  ItemStarted,
  JournalRecord,
  Judged,
  Pinned,
  Planned,
  RunEnded,
  RunStarted,
  TurnEnded,
  TurnStarted,
} from './events.ts';
import { readJournal } from './reader.ts';
import { runFiles } from './run-folder.ts';

type Timed<Event> = Event & { seq: number; time: string };

export interface TurnState {
  started: Timed<TurnStarted>;
  ended?: Timed<TurnEnded>;
  pinned?: Timed<Pinned>;
}

export interface ItemState {
  started: Timed<ItemStarted>;
  turns: TurnState[];
  /** Its newest snapshot. */
  pinned?: Timed<Pinned>;
  verdicts: Timed<Judged>[];
  settled?: Timed<ItemSettled>;
}

export interface RunState {
  started?: Timed<RunStarted>;
  ended?: Timed<RunEnded>;
  planned: Planned['items'];
  items: Map<string, ItemState>;
  /** Items that were settled without being started, such as those that a failure blocked. */
  skipped: Map<string, Timed<ItemSettled>>;
  /** When the last record was written. */
  updated?: string;
}

export function emptyRunState(): RunState {
  return { planned: [], items: new Map(), skipped: new Map() };
}

/** One step of the fold, in place. A record of a type that it does not know changes nothing but the time. */
export function applyRecord(state: RunState, record: JournalRecord): void {
  state.updated = record.time;
  const item = 'item' in record && typeof record.item === 'string' ? state.items.get(record.item) : undefined;
  const turn = item?.turns.at(-1);
  switch (record.type) {
    case 'run-started':
      state.started = record;
      break;
    case 'run-ended':
      if (!state.ended || (state.ended.outcome === 'IntegrationPending' && record.outcome === 'Clean')) {
        state.ended = { ...record, time: record.endedAt ?? record.time };
      }
      break;
    case 'planned':
      state.planned = record.items;
      break;
    case 'item-started':
      state.items.set(record.item, { turns: [], verdicts: [], ...item, started: record, settled: undefined });
      break;
    case 'turn-started':
      item?.turns.push({ started: record });
      break;
    case 'turn-ended':
      if (turn) turn.ended = record;
      break;
    case 'pinned':
      if (item) item.pinned = record;
      if (turn) turn.pinned = record;
      break;
    case 'verdict':
      item?.verdicts.push(record);
      break;
    case 'item-settled':
      if (item) item.settled = record;
      else state.skipped.set(record.item, record);
      break;
  }
}

/** The state of a Run whose journal is missing or empty has no `started`. */
export function readRunState(stateDir: string, runId: string): RunState {
  const state = emptyRunState();
  for (const record of readJournal(runFiles(stateDir, runId).journal)) applyRecord(state, record);
  return state;
}
