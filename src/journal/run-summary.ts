import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { RoundfixError } from '../system/errors.ts';
import { ifExists } from '../system/files.ts';
import type { JournalRecord, RunEnded, RunStarted } from './events.ts';
import { decodeLine } from './line.ts';
import { isLive, OWNER_DIED } from './liveness.ts';
import { readJournal, readLines } from './reader.ts';
import { type RunFiles, runFiles } from './run-folder.ts';
import { applyRecord, emptyRunState } from './run-state.ts';

/** How a Run began and ended. */
export interface RunSummary {
  id: string;
  stateDir: string;
  started: RunStarted & { time: string };
  /** The one that was named or, where a profile chose, the one that took the first turn. */
  agent?: string;
  /** Only a Run whose owner is alive has none. */
  ended?: RunEnded & { time: string };
  /** Its owner died, and no command has written its ending yet. */
  isUnclosed?: boolean;
}

type Edges = Pick<RunSummary, 'started' | 'ended' | 'isUnclosed'>;

const edge = Buffer.allocUnsafe(2048);

/** Usually reads the journal's first and last lines alone. Undefined where no line was ever written. */
export function readRunSummary(stateDir: string, id: string): RunSummary | undefined {
  const files = runFiles(stateDir, id);
  const edges = readEdges(files.journal) ?? searchForEdges(files);
  return edges && { id, stateDir, agent: edges.started.agent ?? firstAgent(files.journal), ...edges };
}

function firstAgent(journal: string): string | undefined {
  for (const { text } of readLines(journal)) {
    const record = text.includes('"turn-started"') ? decodeLine(text, journal) : undefined;
    if (record?.type === 'turn-started') return record.agent;
  }
  return undefined;
}

function readEdges(path: string): Edges | undefined {
  const file = ifExists(() => openSync(path, 'r'));
  if (file === undefined) return undefined;
  const read = (from: number): Buffer => edge.subarray(0, readSync(file, edge, 0, edge.length, from));
  const decode = (line: Buffer): JournalRecord | undefined =>
    line.at(-1) === 0x0a ? decodeLine(line.toString(), path) : undefined;
  try {
    const head = read(0);
    const started = decode(head.subarray(0, head.indexOf(0x0a) + 1));
    const tail = read(Math.max(0, fstatSync(file).size - edge.length));
    const ended = decode(tail.subarray(tail.lastIndexOf(0x0a, -2) + 1));
    if (started?.type !== 'run-started' || ended?.type !== 'run-ended') return undefined;
    return { started, ended: { ...ended, time: ended.endedAt ?? ended.time } };
  } finally {
    closeSync(file);
  }
}

function searchForEdges(files: RunFiles): Edges | undefined {
  // The lock is read first: an owner that ends in between has by then written its own ending.
  const live = isLive(files);
  const state = emptyRunState();
  for (const record of readJournal(files.journal)) {
    // Items are left out, so that memory does not grow with the journal.
    if (record.type.startsWith('run-')) applyRecord(state, record);
    else state.updated = record.time;
  }
  const { started, ended, updated = '' } = state;
  if (started && (ended || live)) return { started, ended };
  if (started) return { started, ended: { ...OWNER_DIED, time: updated }, isUnclosed: true };

  const [firstLine] = readLines(files.journal);
  if (!firstLine || live) return undefined;
  const place = { file: files.journal, line: 1, hint: 'Run `roundfix storage verify`.' };
  throw new RoundfixError('failed', 'this journal does not begin with the start of a Run', place);
}
