// Only the owner writes the queue's journal, so `deliver retry` leaves a note here for it, or for the next owner.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type QueueState, queueFiles, type StageEntered } from '../../journal/delivery.ts';
import { listFolder, readIfExists, writeAtomic } from '../../system/files.ts';

interface RetryNote {
  queue: string;
  /** The park that it answers. */
  blocker: string;
  event: StageEntered;
}

export function postRetry(stateDir: string, note: RetryNote): void {
  const name = `${encodeURIComponent(note.event.slug)}.json`;
  writeAtomic(join(queueFiles(stateDir).retries, name), JSON.stringify(note));
}

export function waitingRetries(stateDir: string, state: QueueState): StageEntered[] {
  return notePaths(stateDir).flatMap((path) => stillApplying(path, state) ?? []);
}

/** A note goes only once `record` has it, so a crash loses none. */
export function collectRetries(stateDir: string, state: QueueState, record: (event: StageEntered) => void): void {
  for (const path of notePaths(stateDir)) {
    const event = stillApplying(path, state);
    if (event) record(event);
    rmSync(path, { force: true });
  }
}

function notePaths(stateDir: string): string[] {
  const folder = queueFiles(stateDir).retries;
  return listFolder(folder).flatMap((name) => (name.endsWith('.json') ? join(folder, name) : []));
}

function stillApplying(path: string, { started, items }: QueueState): StageEntered | undefined {
  const text = readIfExists(path);
  if (!text) return undefined;
  const { queue, blocker, event }: RetryNote = JSON.parse(text);
  const isParkedSo = items.some(({ slug, park }) => slug === event.slug && park?.blocker === blocker);
  return queue === started.id && isParkedSo ? event : undefined;
}
