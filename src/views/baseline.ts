import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { BaselineResult } from '../workflows/setup/baseline/apply.ts';
import type { BaselinePlan, FileChange } from '../workflows/setup/baseline/plan.ts';
import type { BaselineProfile } from '../workflows/setup/baseline/profile.ts';

const CURRENT = 'Baseline is current; nothing to change.';

export function baselinePlanView({ profile, changes, planDigest }: BaselinePlan): string {
  const body = changes.length === 0 ? `${CURRENT}\n` : changes.map(patchOf).join('\n');
  return `${body}\nProfile: ${profile}\nPlan digest: ${planDigest}`;
}

export function baselineResultView({ state, files }: BaselineResult): string {
  return state === 'current' ? CURRENT : ['Baseline applied', ...files.map((path) => `  ${path}`)].join('\n');
}

export function baselineProfileView({ id, source, templates, decisions }: BaselineProfile): string {
  return [
    `Profile: ${id}`,
    `Source: ${source}`,
    `Files: ${Object.keys(templates).join(', ')}`,
    `Decisions: ${decisions.join(', ') || 'none'}`,
  ].join('\n');
}

function patchOf({ path, before, after }: FileChange): string {
  const [from, to] = [before === null ? '/dev/null' : `a/${path}`, after === null ? '/dev/null' : `b/${path}`];
  const options = { context: 2, timeout: 2000, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(from, to, before ?? '', after ?? '', undefined, undefined, options);
  return patch ?? `${path} changes too much to show.\n`;
}
