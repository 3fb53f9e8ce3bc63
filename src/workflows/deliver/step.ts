import type { RunSetup } from '../../engine/run.ts';
import type { GitHubApi } from '../../github/api.ts';
import type { ItemFacts, Park, QueueItem, QueueStarted, Stage } from '../../journal/delivery.ts';
import { shellQuote } from '../../system/text.ts';

const CLASSES = {
  'prerequisite-unmerged': 'dependency',
  'pull-request-conflict': 'conflict',
  'checks-timeout': 'environment',
  'delivery-error': 'environment',
  'flaky-check': 'flaky-check',
  'revalidation-failed': 'finding',
  'run-unresolved': 'finding',
  'review-findings': 'finding',
  'gate-failed': 'finding',
  'checks-failed': 'finding',
  'run-budget-exceeded': 'budget',
  'queue-deadline': 'budget',
  'queue-token-ceiling': 'budget',
  'review-blocked': 'review',
  'review-stale': 'review',
  'unverified-commits': 'review',
  'merge-withheld': 'review',
  'merge-refused': 'review',
  'pull-request-closed': 'review',
  unauthorized: 'authorization',
};

export type Blocker = keyof typeof CLASSES;

export function classOf(blocker: string): string {
  return Object.entries(CLASSES).find(([known]) => known === blocker)?.[1] ?? 'unclassified';
}

export type RunSetting = Pick<RunSetup, 'project' | 'config' | 'invocation'>;

/** What every stage works with. */
export interface Delivery extends RunSetting {
  api: GitHubApi;
  queue: QueueStarted;
}

/** An item past `queued`, which has a branch. */
export type BranchedItem = QueueItem & Required<Pick<ItemFacts, 'branch' | 'base' | 'head'>>;

/** Where a stage leaves its item. Each stage can be repeated: it looks first for what it may already have done. */
export type Step = ItemFacts & ({ stage: Stage } | Park);

/** `remedy` is what a person does before `deliver retry`. */
export function park({ slug }: QueueItem, blocker: Blocker, why: string, remedy?: string): Park {
  const retry = `roundfix deliver retry ${shellQuote(slug)}`;
  return { blocker, why, next: remedy ? `${remedy}, then run \`${retry}\`` : `run \`${retry}\`` };
}

export function hasBranch(item: QueueItem): item is BranchedItem {
  return item.branch !== undefined && item.base !== undefined && item.head !== undefined;
}
