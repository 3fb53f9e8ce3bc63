import { openProject } from '../../../engine/project.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { isInside } from '../../../system/files.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { checkSkills } from '../skills/check.ts';
import { installSkills } from '../skills/install.ts';
import { readManifest } from './manifest.ts';
import { type BaselinePlan, planBaseline } from './plan.ts';

/** A plan from the profile and decisions on record. */
export async function planUpdate(invocation: Invocation): Promise<BaselinePlan> {
  const { root } = (await openProject(invocation)).repository;
  if (readManifest(root).baseline) return planBaseline(invocation, {});
  throw new RoundfixError('needs-person', 'this repository has no baseline to update', {
    hint: 'Install one with `roundfix baseline`.',
  });
}

/** Refreshes the repository's installed skills, in each folder where none has been edited. */
export async function refreshProjectSkills(invocation: Invocation): Promise<void> {
  const { root } = (await openProject(invocation)).repository;
  for (const { folder, skills } of checkSkills(root, invocation.env)) {
    const states = skills.map(({ state }) => state);
    if (!isInside(root, folder) || states.every((state) => state === 'current')) continue;
    if (states.includes('edited')) invocation.note(`Left the skills in ${folder} alone, since some were edited.`);
    else {
      installSkills([folder], false);
      invocation.note(`Refreshed the skills in ${folder}.`);
    }
  }
}
