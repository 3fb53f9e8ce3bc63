import { posix } from 'node:path';
import { specLayoutOf } from '../../documents/spec-location.ts';
import { shellQuote } from '../../system/text.ts';
import type { ImplementPlan } from './plan.ts';

/** A command to advise, which finds the same Spec and lands on the same branch. Flags with no value are left out. */
export function nextCommand(
  plan: ImplementPlan,
  verb: 'implement' | 'settle',
  task: string | undefined,
  more: Record<string, string | undefined> = {},
): string {
  const { branch, allowRed } = plan.request;
  const values = Object.entries({ spec: specArgument(plan), task, branch, ...more });
  const flags = values.flatMap(([flag, value]) => (value ? `--${flag} ${shellQuote(value)}` : []));
  return ['roundfix', verb, ...flags, ...(allowRed ? ['--allow-red'] : [])].join(' ');
}

/** A slug finds only a Spec that is under `specs.root`. */
export function specArgument({ project, config, location: { slug, folder }, request }: ImplementPlan): string {
  const { specsRoot } = specLayoutOf(project.repository.root, config.specs.root);
  return posix.dirname(folder) === specsRoot ? slug : (request.spec ?? slug);
}
