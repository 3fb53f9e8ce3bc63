import { existsSync } from 'node:fs';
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

async function applyGc(plan: GcPlan, signal: AbortSignal): Promise<GcPlan> {
  const removals: Removal[] = [];
  const spared = [...plan.spared];
  for (const removal of plan.removals) {
    signal.throwIfAborted();
    if (!removal.folder) remove(removal.path);
    if (!removal.folder || (await removeKeptFolder(removal.folder))) removals.push(removal);
    else spared.push({ path: removal.path, why: 'it has just been taken into use' });
  }
  return { ...plan, removals, spared };
}
