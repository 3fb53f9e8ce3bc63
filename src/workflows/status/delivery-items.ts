import { readQueue } from '../../journal/delivery.ts';
import { shortId } from '../../journal/work-id.ts';
import { shellQuote } from '../../system/text.ts';
import type { Digest } from './digest.ts';
import { type StatusItem, totalCost } from './item.ts';

const WAITS_FOR_A_MERGE: Record<string, StatusItem['state']> = {
  'merge-withheld': 'ready',
  'unverified-commits': 'look',
};

/** `items`, with each Spec that the queue has taken told by its park, or by the questions of its Tasks. */
export function withDeliveries(stateDir: string, digests: readonly Digest[], items: StatusItem[]): StatusItem[] {
  const queue = readQueue(stateDir);
  if (!queue) return items;
  let listed = items;
  for (const { slug, park, branch, url, retries, stage, runs: runIds } of queue.items) {
    const isItsOwn = (item: StatusItem): boolean => runIds.includes(item.stamp);
    const own = listed.filter(isItsOwn).map((item) => ({ ...item, delivery: slug }));
    const tasks = own.filter(({ state, work }) => ['question', 'failed'].includes(state) && work.length > 0);
    const kept = stage === 'merged' ? [] : park ? tasks : own.filter(({ commits }) => !commits?.length);
    listed = [...listed.filter((item) => !isItsOwn(item)), ...kept];
    if (!park || tasks.length > 0) continue;
    const runs = digests.filter(({ id }) => runIds.includes(id));
    const work = own.find(({ commits }) => commits?.length);
    listed.push({
      ...work,
      id: shortId(`deliver ${slug}`),
      state: WAITS_FOR_A_MERGE[park.blocker] ?? 'failed',
      title: `Delivery of ${slug}`,
      why: `${park.blocker}: ${park.why}\n${park.next}`,
      cost: totalCost(runs),
      branch,
      pullRequest: url,
      next: `roundfix deliver retry ${shellQuote(slug)}`,
      stamp: `${queue.started.id} ${retries} ${park.blocker}`,
      runs: [],
      work: [],
      delivery: slug,
    });
  }
  return listed;
}
