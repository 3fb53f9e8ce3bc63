import type { Folder } from '../folder.ts';
import { JOBS } from '../jobs.ts';
import { byParts, type Part } from '../judging-parts.ts';
import { MAKEFILE_NAMES, parseMakefile, variablesIn } from '../makefile.ts';
import type { Toolchain } from '../toolchain.ts';

const MAKE_SWITCH = /^(SHELL|\.SHELLFLAGS|MAKEFLAGS|\.IGNORE)$/;

function makefileParts(text: string, called: ReadonlySet<string>): Part[] {
  const parts = parseMakefile(text);
  const rules = parts.filter(({ targets }) => targets.some((target) => called.has(target)));
  // A variable that the build uses too, such as a list of sources, is the build's.
  const building = new Set(
    parts.flatMap((part) => (part.targets.length > 0 && !rules.includes(part) ? variablesIn(part.text) : [])),
  );
  const used = new Set(rules.flatMap((rule) => variablesIn(rule.body)).filter((name) => !building.has(name)));
  return parts.map((part) => {
    const name = part.variable ?? part.targets.join(' ');
    const judges =
      rules.includes(part) || used.has(part.variable ?? '') || (rules.length > 0 && MAKE_SWITCH.test(name));
    return { text: part.text, key: judges ? name : undefined };
  });
}

async function firstTarget(folder: Folder, ...wanted: string[]): Promise<string | undefined> {
  const targets = parseMakefile(await folder.read(...MAKEFILE_NAMES)).flatMap((part) => part.targets);
  const target = wanted.find((name) => targets.includes(name));
  return target && `make ${target}`;
}

export const make: Toolchain = {
  name: 'Make',
  async inferCheck(folder) {
    const run = await firstTarget(folder, 'verify', 'test', 'check');
    return run ? { run } : undefined;
  },
  formatter: (folder) => firstTarget(folder, 'format', 'fmt'),
  commandFor: (job, folder) => firstTarget(folder, job),
  mixture: (name, called) =>
    MAKEFILE_NAMES.includes(name) ? byParts('script', (text) => makefileParts(text, called)) : undefined,
  buildFiles: /^(Makefile\.(am|in)|\.?[Jj]ustfile|Taskfile\.ya?ml)$|\.mk$/,
  programs: {
    tools: /make/,
    checks: new RegExp(`(make|just)${JOBS}`),
    wholeSuite: /make (test|check)$/,
    wholeBuild: /make verify$/,
  },
};
