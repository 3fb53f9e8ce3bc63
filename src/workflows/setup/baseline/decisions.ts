import { loadConfig } from '../../../config/load.ts';
import { splitLines } from '../../../documents/line-ends.ts';
import { specLayoutOf } from '../../../documents/spec-location.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { folderOnDisk } from '../../../toolchains/folder.ts';
import { findChecks, findCommandFor, findPackageManager, joinChecks } from '../../../toolchains/infer-check.ts';
import { type BaselineProfile, PLACEHOLDER } from './profile.ts';

export type Decisions = Record<string, string>;

/** Reads `name=value` arguments. */
export function parseDecisions(written: string[], { id, decisions }: BaselineProfile): Decisions {
  const entries = written.map((pair) => {
    const [, name = '', value] = /^([^=]*)=(.*)$/.exec(pair) ?? [];
    if (value !== undefined && decisions.includes(name)) return [name, value];
    throw new RoundfixError('usage', `"${pair}" is not a decision of the profile ${id}`, {
      hint: `--decision <name>=<one line>, where the name is one of ${decisions.join(', ')}`,
    });
  });
  return Object.fromEntries(entries);
}

/** A value for each of the profile's decisions: the one that a person made, else what the repository shows. */
export async function settleDecisions(
  root: string,
  invocation: Invocation,
  profile: BaselineProfile,
  made: Decisions,
): Promise<Decisions> {
  const values = new Map(Object.entries({ ...(await observe(root, invocation)), ...made }));
  const open = profile.decisions.filter((name) => !values.has(name));
  if (open.length === 0) return Object.fromEntries(profile.decisions.map((name) => [name, values.get(name) ?? '']));
  throw new RoundfixError('needs-person', `the profile ${profile.id} needs a decision on ${open.join(', ')}`, {
    hint: `Add ${open.map((name) => `--decision ${name}=<value>`).join(' ')}.`,
  });
}

/** A line that holds an empty decision is left out, so a project is never told of a command that it lacks. */
export function fillDecisions(template: string, values: Decisions): string {
  return splitLines(template)
    .filter((line) => [...line.matchAll(PLACEHOLDER)].every(([, name = '']) => values[name]))
    .join('')
    .replace(PLACEHOLDER, (_, name: string) => values[name] ?? '');
}

async function observe(root: string, invocation: Invocation): Promise<Decisions> {
  const config = loadConfig(root, invocation);
  const top = await folderOnDisk(root);
  const jobs = await Promise.all(
    ['build', 'lint', 'typecheck', 'format'].map(async (job) => [
      `commands.${job}`,
      (await findCommandFor(job, top)) ?? '',
    ]),
  );
  return {
    'verification.gate': joinChecks(await findChecks(top, config))?.trim() ?? '',
    'package.manager': (await findPackageManager(top)) ?? '',
    'specs.root': specLayoutOf(root, config.specs.root).specsRoot,
    'branch.prefix': 'feat/',
    ...Object.fromEntries(jobs),
  };
}
