import type { Spend } from '../../engine/budget.ts';
import { openProject } from '../../engine/project.ts';
import type { Park, QueueItem, QueueStarted, QueueState, Stage } from '../../journal/delivery.ts';
import type { Invocation } from '../../system/invocation.ts';
import { spendOf } from './limits.ts';
import { findQueue, liveOwner } from './queue.ts';
import { classOf } from './step.ts';

interface ItemStatus extends Omit<QueueItem, 'stage' | 'park' | 'folder'>, Partial<Park> {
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
  const state = findQueue(stateDir);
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

const WAITS_FOR_A_MERGE = ['merge-withheld', 'unverified-commits', 'merge-refused'];

/** `held` is a queue in which all that is left waits for a person to merge it, or to merge what it requires. */
export function standingOf({ items }: QueueStatus): 'delivered' | 'held' | 'blocked' {
  const blockers = items.flatMap(({ stage, blocker }) => (stage === 'merged' ? [] : (blocker ?? stage)));
  if (blockers.every((blocker) => blocker === 'merge-withheld')) return 'delivered';
  const causes = blockers.filter((blocker) => blocker !== 'prerequisite-unmerged');
  return causes.length > 0 && causes.every((blocker) => WAITS_FOR_A_MERGE.includes(blocker)) ? 'held' : 'blocked';
}
