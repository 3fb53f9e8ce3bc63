import { existsSync } from 'node:fs';
import { toRoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { remove } from '../../../workspace/removal.ts';
import { removeKeptFolder } from '../../../workspace/storage.ts';
import { type GcPlan, planGc, type Removal } from './gc-plan.ts';
import { everySite, thisSite } from './sites.ts';

/** The plan for this repository, or for each that is known. Once applied, a plan lists what really went. */
export async function collectGarbage(
  invocation: Invocation,
  options: { apply: boolean; everywhere: boolean },
): Promise<GcPlan[]> {
  const plans: GcPlan[] = [];
  for (const site of options.everywhere ? await everySite(invocation) : [await thisSite(invocation)]) {
    const plan = await planGc(site, invocation);
    if (!existsSync(site.root) && plan.removals.length + plan.spared.length === 0) continue;
    plans.push(options.apply ? await applyGc(plan, invocation.signal) : plan);
  }
  return plans;
}

export const hasFailures = (plans: readonly GcPlan[]): boolean =>
  plans.some(({ spared }) => spared.some(({ failed }) => failed));

async function applyGc(plan: GcPlan, signal: AbortSignal): Promise<GcPlan> {
  const removals: Removal[] = [];
  const spared = [...plan.spared];
  for (const removal of plan.removals) {
    signal.throwIfAborted();
    const { path, beside = [], folder } = removal;
    try {
      if (!folder) for (const one of [path, ...beside]) remove(one);
      if (!folder || (await removeKeptFolder(folder))) removals.push(removal);
      else spared.push({ path, why: 'it has just been taken into use' });
    } catch (error) {
      // What a container left as root must not keep the rest from going.
      spared.push({ path, why: `it could not be removed: ${toRoundfixError(error).message}`, failed: true });
    }
  }
  return { ...plan, removals, spared };
}
