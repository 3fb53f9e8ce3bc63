import type { Spend } from '../../engine/budget.ts';
import { openProject } from '../../engine/project.ts';
import {
  type Park,
  type QueueItem,
  type QueueStarted,
  type QueueState,
  readQueue,
  type Stage,
} from '../../journal/delivery.ts';
import type { Invocation } from '../../system/invocation.ts';
import { spendOf } from './limits.ts';
import { liveOwner } from './queue.ts';
import { classOf } from './step.ts';

export interface ItemStatus extends Omit<QueueItem, 'stage' | 'park' | 'folder'>, Partial<Park> {
  stage: Stage | 'parked';
  class?: string;
}

export interface QueueStatus {
  queue: string;
  /** Null while nobody works on it. */
  ownerPid: number | null;
  limits: QueueStarted['limits'];
  usage: Spend;
  items: ItemStatus[];
}

export async function queueStatus(invocation: Invocation): Promise<QueueStatus | undefined> {
  const { stateDir } = await openProject(invocation);
  const state = readQueue(stateDir);
  return state && statusOf(stateDir, state);
}

export function statusOf(stateDir: string, state: QueueState): QueueStatus {
  const items = state.items.map(
    ({ park, folder: _, ...item }): ItemStatus =>
      park ? { ...item, stage: 'parked', ...park, class: classOf(park.blocker) } : item,
  );
  const { id, limits } = state.started;
  return { queue: id, ownerPid: liveOwner(stateDir)?.pid ?? null, limits, usage: spendOf(stateDir, state), items };
}

/** `held` is a queue in which all that is not merged only waits for a person to merge it. */
export function standingOf({ items }: QueueStatus): 'delivered' | 'held' | 'blocked' {
  const blockers = items.flatMap(({ stage, blocker }) => (stage === 'merged' ? [] : (blocker ?? stage)));
  const hasRoot = blockers.some((blocker) => blocker !== 'prerequisite-unmerged');
  if (blockers.every((blocker) => blocker === 'merge-withheld')) return 'delivered';
  const waits = ['merge-withheld', 'unverified-commits', 'merge-refused', 'prerequisite-unmerged'];
  return hasRoot && blockers.every((blocker) => waits.includes(blocker)) ? 'held' : 'blocked';
}
