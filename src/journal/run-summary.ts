import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { ifExists } from '../system/files.ts';
import { isAlive, readOwner } from '../system/lock.ts';
import type { JournalRecord, RunEnded, RunStarted } from './events.ts';
import { decodeLine } from './line.ts';
import { readJournal } from './reader.ts';
import { type RunFiles, runFiles } from './run-folder.ts';
import { foldRun } from './run-state.ts';

/** How a Run began and ended. Only one whose owner is alive has no `ended`. */
export interface RunSummary {
  id: string;
  stateDir: string;
  started: RunStarted & { time: string };
  ended?: RunEnded & { time: string };
}

const edge = Buffer.allocUnsafe(2048);

export function isLive(files: RunFiles): boolean {
  const owner = readOwner(files.lock);
  return owner !== undefined && isAlive(owner);
}

/** The ending of a Run whose owner died before it could write one. */
export const OWNER_DIED: RunEnded = {
  type: 'run-ended',
  outcome: 'Failed',
  reason: 'its owner died',
  next: 'Run the same command again to continue.',
  abandoned: true,
};

/** Usually reads the journal's first and last lines alone. Undefined where it records no Run. */
export function readRunSummary(stateDir: string, id: string): RunSummary | undefined {
  const files = runFiles(stateDir, id);
  const [first, last] = readEdges(files.journal);
  const opening = first?.type === 'run-started' ? first : undefined;
  if (opening && last?.type === 'run-ended') return { id, stateDir, started: opening, ended: last };

  // The lock is read first: an owner that ends in between has by then written its own ending.
  const live = isLive(files);
  const { started, ended, updated } = foldRun(readJournal(files.journal));
  if (!started) return undefined;
  return {
    id,
    stateDir,
    started,
    ended: ended ?? (live ? undefined : { ...OWNER_DIED, time: updated ?? started.time }),
  };
}

function readEdges(path: string): (JournalRecord | undefined)[] {
  const file = ifExists(() => openSync(path, 'r'));
  if (file === undefined) return [];
  try {
    const read = (from: number): string => edge.toString('utf8', 0, readSync(file, edge, 0, edge.length, from));
    const head = read(0);
    const tail = read(Math.max(0, fstatSync(file).size - edge.length));
    const last = tail.endsWith('\n') ? tail.slice(tail.lastIndexOf('\n', tail.length - 2) + 1) : '';
    return [head.slice(0, head.indexOf('\n') + 1), last].map((line) => decodeLine(line, path));
  } finally {
    closeSync(file);
  }
}
