import type { Folder } from '../folder.ts';
import { JOBS } from '../jobs.ts';
import { MAKEFILE_NAMES, parseMakefile } from '../makefile.ts';
import type { Toolchain } from '../toolchain.ts';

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
  programs: {
    tools: /make/,
    checks: new RegExp(`(make|just)${JOBS}`),
    wholeSuite: /make (test|check)$/,
    wholeBuild: /make verify$/,
  },
};
