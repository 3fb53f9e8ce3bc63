import { operationRefusal, readAuthorization } from '../../documents/authorization.ts';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { readSpec } from '../../documents/spec.ts';
import { openShelf } from '../../documents/spec-location.ts';
import { fetchBranch } from '../../git/fetch.ts';
import type { Park, QueueItem } from '../../journal/delivery.ts';
import { RoundfixError } from '../../system/errors.ts';
import { headOf, openItemBranch } from './item-branch.ts';
import { operationsFor } from './plan.ts';
import { type Delivery, park, type Step } from './step.ts';

/** The `queued` stage: an item begins from the target branch as it is now, with all that was merged before it. */
export async function admit(delivery: Delivery, item: QueueItem): Promise<Step> {
  const base = await fetchTarget(delivery);
  if (await isArchivedAt(delivery, base, item.slug)) return { stage: 'merged' };
  for (const required of item.requires) {
    if (await isDeliveredAt(delivery, base, required)) continue;
    const why = `it requires ${required}, which is not merged into ${delivery.queue.into}`;
    return park(item, 'prerequisite-unmerged', why, `deliver ${required}`);
  }
  const refusal = await checkAuthority(delivery, item, base);
  if (refusal) return refusal;
  const branch = await openItemBranch(delivery, item.slug, base);
  return { stage: 'running', branch, base, head: await headOf(delivery.project.repository, branch) };
}

export async function fetchTarget({ project, queue, invocation }: Delivery): Promise<string> {
  const tip = await fetchBranch(project.repository, { remote: queue.remote, branch: queue.into }, invocation.signal);
  if (tip) return tip;
  throw new RoundfixError('failed', `${queue.remote} no longer has the branch ${queue.into}`, { hint: 'Restore it' });
}

/** The record is read from the target branch, so no work on an item's branch can widen it. */
export async function checkAuthority(delivery: Delivery, item: QueueItem, target: string): Promise<Park | undefined> {
  const { project, queue } = delivery;
  const { objects } = project.repository;
  const isPublished = await objects.find(`${target}:${item.folder}/${MANIFEST}`);
  const authorization = await readAuthorization(treeSource(objects, isPublished ? target : queue.source), item.folder);
  const refusal = operationRefusal(authorization, operationsFor(queue.merge));
  return refusal ? park(item, 'unauthorized', refusal, `push an approved record to ${queue.into}`) : undefined;
}

export async function isArchivedAt({ project, config }: Delivery, commit: string, slug: string): Promise<boolean> {
  const { root, objects } = project.repository;
  const places = openShelf(root, config.specs.root).archives.flatMap((archive) => [
    `${archive}/${slug}`,
    `${archive}/${slug}.md`,
  ]);
  return (await Promise.all(places.map((place) => objects.find(`${commit}:${place}`)))).some(Boolean);
}

/** A Spec that was merged by hand may never have been archived. */
async function isDeliveredAt(delivery: Delivery, commit: string, slug: string): Promise<boolean> {
  if (await isArchivedAt(delivery, commit, slug)) return true;
  const { root, objects } = delivery.project.repository;
  const { specsRoot } = openShelf(root, delivery.config.specs.root);
  const { spec, errors } = await readSpec(treeSource(objects, commit), `${specsRoot}/${slug}`);
  return errors.length === 0 && spec.tasks.every(({ status }) => status === 'completed');
}
