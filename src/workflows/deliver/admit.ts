import { treeSource } from '../../documents/file-source.ts';
import { readSpec } from '../../documents/spec.ts';
import { specLayoutOf } from '../../documents/spec-location.ts';
import type { Park, QueueItem } from '../../journal/delivery.ts';
import { shellQuote } from '../../system/text.ts';
import { branchWithWork, headOf, openItemBranch } from './item-branch.ts';
import { specErrors } from './plan.ts';
import { type Delivery, park, type Step } from './step.ts';
import { checkAuthority, fetchTarget, isArchivedAt, treeWithSpec } from './target-branch.ts';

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

/** `spec check`, on the files that the item would begin from. Work that is under way has passed it before. */
async function revalidate(delivery: Delivery, item: QueueItem, base: string): Promise<Park | undefined> {
  const { project, config, queue } = delivery;
  const { repository } = project;
  if (await branchWithWork(repository, item.slug, base)) return undefined;
  const tree = (await treeWithSpec(delivery, item, base)) ?? base;
  const layout = specLayoutOf(repository.root, config.specs.root);
  const store = { ...project, config, layout, source: treeSource(repository.objects, tree), tree };
  const [error] = await specErrors(store, item.folder);
  const remedy = `mend what \`roundfix spec check ${shellQuote(item.slug)}\` finds and push that to ${queue.into}`;
  return error && park(item, 'revalidation-failed', `${error.code}: ${error.summary}`, remedy);
}

/** A Spec that was merged by hand may never have been archived. */
async function isDeliveredAt(delivery: Delivery, commit: string, slug: string): Promise<boolean> {
  if (await isArchivedAt(delivery, commit, slug)) return true;
  const { root, objects } = delivery.project.repository;
  const { specsRoot } = specLayoutOf(root, delivery.config.specs.root);
  const { spec, errors } = await readSpec(treeSource(objects, commit), `${specsRoot}/${slug}`);
  return errors.length === 0 && spec.tasks.every(({ status }) => status === 'completed');
}
