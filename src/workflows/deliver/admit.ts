import { operationRefusal, readAuthorization } from '../../documents/authorization.ts';
import { treeSource } from '../../documents/file-source.ts';
import { MANIFEST } from '../../documents/manifest.ts';
import { readSpec } from '../../documents/spec.ts';
import { openShelf } from '../../documents/spec-location.ts';
import { fetchBranch } from '../../git/fetch.ts';
import { editTree, MODE } from '../../git/trees.ts';
import type { Park, QueueItem, QueueStarted } from '../../journal/delivery.ts';
import { RoundfixError } from '../../system/errors.ts';
import { shellQuote } from '../../system/text.ts';
import { branchWithWork, headOf, openItemBranch } from './item-branch.ts';
import { operationsFor, specErrors } from './plan.ts';
import { type Delivery, park, type RunSetting, type Step } from './step.ts';

/** The `queued` stage: an item begins from the target branch as it is now, with all that was merged before it. */
export async function admit(delivery: Delivery, item: QueueItem): Promise<Step> {
  const base = await fetchTarget(delivery);
  if (await isArchivedAt(delivery, base, item.slug)) return { stage: 'merged' };
  for (const required of item.requires) {
    if (await isDeliveredAt(delivery, base, required)) continue;
    const why = `it requires ${required}, which is not merged into ${delivery.queue.into}`;
    return park(item, 'prerequisite-unmerged', why, `deliver ${required}`);
  }
  const refusal = (await checkAuthority(delivery, item, base)) ?? (await revalidate(delivery, item, base));
  if (refusal) return refusal;
  const branch = await openItemBranch(delivery, item.slug, base);
  return { stage: 'running', branch, base, head: await headOf(delivery.project.repository, branch) };
}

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

/** `spec check`, on the files that the item would begin from. Work that is under way has passed it before. */
async function revalidate(delivery: Delivery, item: QueueItem, base: string): Promise<Park | undefined> {
  const { project, config, queue } = delivery;
  const { repository } = project;
  if (await branchWithWork(repository, item.slug, base)) return undefined;
  const tree = (await treeWithSpec(delivery, item, base)) ?? base;
  const shelf = openShelf(repository.root, config.specs.root);
  const library = { ...project, config, shelf, source: treeSource(repository.objects, tree), tree };
  const [error] = await specErrors(library, item.folder);
  const remedy = `mend what \`roundfix spec check ${shellQuote(item.slug)}\` finds and push that to ${queue.into}`;
  return error && park(item, 'revalidation-failed', `${error.code}: ${error.summary}`, remedy);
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
