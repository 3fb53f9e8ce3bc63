import { dirname } from 'node:path';
import { findProject, openProject, type Project } from '../../engine/project.ts';
import type { Invocation } from '../../system/invocation.ts';
import { remove } from '../../workspace/removal.ts';
import { removeKeptFolder } from '../../workspace/storage.ts';
import { everyStateDir } from '../runs/find-runs.ts';
import { type GcPlan, planGc, type Removal } from './gc-plan.ts';

/** The plan for this repository, or for each that is known. Once applied, a plan lists what really went. */
export async function collectGarbage(
  invocation: Invocation,
  options: { apply: boolean; everywhere: boolean },
): Promise<GcPlan[]> {
  const plans: GcPlan[] = [];
  for (const project of options.everywhere ? await everyProject(invocation) : [await openProject(invocation)]) {
    const plan = await planGc(project, invocation);
    plans.push(options.apply ? await applyGc(plan, invocation.signal) : plan);
  }
  return plans;
}

export async function everyProject(invocation: Invocation): Promise<Project[]> {
  const projects: Project[] = [];
  const here = await findProject(invocation);
  for (const stateDir of await everyStateDir(invocation)) {
    const project = stateDir === here?.stateDir ? here : await findProject({ ...invocation, cwd: dirname(stateDir) });
    if (project?.stateDir === stateDir) projects.push(project);
  }
  return projects;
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
