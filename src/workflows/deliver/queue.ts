import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { createStateDir } from '../../engine/project.ts';
import { applyToQueue, type QueueItem, type QueueState, queueFiles, readQueue } from '../../journal/delivery.ts';
import type { JournalEvent } from '../../journal/events.ts';
import { JournalWriter } from '../../journal/writer.ts';
import { RoundfixError } from '../../system/errors.ts';
import { claimLock, liveOwnerOf, type Owner } from '../../system/lock.ts';
import { waitingRetries } from './retry-inbox.ts';

/** The Delivery Queue, in the hands of its one owner. */
export class Queue {
  constructor(
    private readonly journal: JournalWriter,
    private current: QueueState | undefined,
  ) {}

  get state(): QueueState {
    if (this.current) return this.current;
    throw noQueue();
  }

  /** What follows may reach GitHub, so the record must outlast even a power cut. */
  record(event: JournalEvent): void {
    this.current = applyToQueue(this.current, this.journal.append(event));
    this.journal.flush();
  }
}

export async function withQueue<T>(stateDir: string, work: (queue: Queue) => Promise<T>): Promise<T> {
  const files = queueFiles(stateDir);
  createStateDir(stateDir);
  const claim = claimLock(files.lock, 'deliver');
  if (claim.kind === 'busy') {
    throw new RoundfixError(
      'preflight',
      `the Delivery Queue has an owner: pid ${claim.owner.pid} on ${claim.owner.host}`,
      {
        hint: 'Follow it with `roundfix deliver status`, or end it with `roundfix deliver stop`.',
      },
    );
  }
  try {
    mkdirSync(dirname(files.journal), { recursive: true });
    const journal = new JournalWriter(files.journal);
    return await work(new Queue(journal, readQueue(stateDir))).finally(() => journal.close());
  } finally {
    claim.release();
  }
}

/** The queue as anyone may read it, with the retries that no owner has taken up yet. */
export function findQueue(stateDir: string): QueueState | undefined {
  const state = readQueue(stateDir);
  return state && waitingRetries(stateDir, state).reduce<QueueState | undefined>(applyToQueue, state);
}

export function requireQueue(stateDir: string): QueueState {
  const state = findQueue(stateDir);
  if (state) return state;
  throw noQueue();
}

export function itemOf({ items }: QueueState, slug: string): QueueItem {
  const item = items.find((candidate) => candidate.slug === slug);
  if (item) return item;
  throw new RoundfixError('usage', `"${slug}" is not in the Delivery Queue`, {
    hint: `Name one of ${items.map((candidate) => candidate.slug).join(', ')}.`,
  });
}

export function liveOwner(stateDir: string): Owner | undefined {
  return liveOwnerOf(queueFiles(stateDir).lock);
}

function noQueue(): RoundfixError {
  return new RoundfixError('preflight', 'this repository has no Delivery Queue', {
    hint: 'Begin one with `roundfix deliver start <slug>`.',
  });
}
