// What the branch that the pull requests go into holds, and what it allows.
import { operationRefusal, readAuthorization } from '../../documents/authorization.ts';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { specLayoutOf } from '../../documents/spec-location.ts';
import { fetchBranch } from '../../git/fetch.ts';
import { editTree, MODE } from '../../git/trees.ts';
import type { Park, QueueItem, QueueStarted } from '../../journal/delivery.ts';
import { RoundfixError } from '../../system/errors.ts';
import { operationsFor } from './plan.ts';
import { type Delivery, park, type RunSetting } from './step.ts';

export async function fetchTarget({
  project,
  queue,
  invocation,
}: RunSetting & { queue: Pick<QueueStarted, 'remote' | 'into'> }): Promise<string> {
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

/** The tree of `commit` with the Spec added, where it was committed here but never pushed. */
export async function treeWithSpec(delivery: Delivery, item: QueueItem, commit: string): Promise<string | undefined> {
  const { objects } = delivery.project.repository;
  if (await objects.find(`${commit}:${item.folder}`)) return undefined;
  const { id } = await objects.get(`${delivery.queue.source}:${item.folder}`);
  return editTree(objects, commit, new Map([[item.folder, { mode: MODE.tree, id }]]));
}

export async function isArchivedAt({ project, config }: Delivery, commit: string, slug: string): Promise<boolean> {
  const { root, objects } = project.repository;
  const places = specLayoutOf(root, config.specs.root).archives.flatMap((archive) => [
    `${archive}/${slug}`,
    `${archive}/${slug}.md`,
  ]);
  return (await Promise.all(places.map((place) => objects.find(`${commit}:${place}`)))).some(Boolean);
}
