import { shellQuote } from '../system/text.ts';
import type { SkillState, SkillsFolder } from '../workflows/setup/skills/check.ts';
import { aligned } from './table.ts';

const DONE: Record<SkillState, string> = {
  current: 'unchanged',
  missing: 'installed',
  outdated: 'updated',
  edited: 'replaced',
};

export function skillListView(skills: { name: string; description: string }[]): string {
  return aligned(skills.map(({ name, description }) => [name, description.split('. ')[0] ?? ''])).join('\n');
}

export function skillStatesView(folders: SkillsFolder[]): string {
  if (folders.length === 0) return 'No skills are installed, so none is out of date.\n  next: roundfix skills install';
  const lines = folders.flatMap(({ folder, skills }) => {
    const force = skills.some(({ state }) => state === 'edited') ? ' --force' : '';
    const next = `  next: roundfix skills install --dir ${shellQuote(folder)}${force}`;
    const current = skills.every(({ state }) => state === 'current');
    return [folder, ...skills.map(({ name, state }) => `  ${name}: ${state}`), ...(current ? [] : [next])];
  });
  return lines.join('\n');
}

/** What `install` did, going by the states that it found. */
export function skillActions(
  folders: SkillsFolder[],
): { folder: string; skills: { name: string; action: string }[] }[] {
  return folders.map(({ folder, skills }) => ({
    folder,
    skills: skills.map(({ name, state }) => ({ name, action: DONE[state] })),
  }));
}

export function skillActionsView(folders: SkillsFolder[]): string {
  return skillActions(folders)
    .flatMap(({ folder, skills }) => [folder, ...skills.map(({ name, action }) => `  ${name}: ${action}`)])
    .join('\n');
}
