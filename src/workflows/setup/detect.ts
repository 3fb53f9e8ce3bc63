import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readIfExists } from '../../system/files.ts';
import { inferCheckOnDisk } from '../../toolchains/infer-check.ts';
import { parseManifest, scriptsOf } from '../../toolchains/manifest.ts';

/** How a checkout is built and tested, going by its files. */
export interface Toolchain {
  check: string | undefined;
  packageManager: string | undefined;
  /** The command for a job such as `lint`, where the project has a script or make target of that name. */
  commandFor(job: string): string | undefined;
}

const MANAGER_BY_FILE = Object.entries({
  'pnpm-lock.yaml': 'pnpm',
  'pnpm-workspace.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package.json': 'npm',
  'uv.lock': 'uv',
  'poetry.lock': 'poetry',
  Pipfile: 'pipenv',
  'pyproject.toml': 'pip',
  'requirements.txt': 'pip',
  'setup.py': 'pip',
  'Cargo.toml': 'cargo',
  'go.mod': 'go',
  'pom.xml': 'maven',
  'build.gradle': 'gradle',
  'build.gradle.kts': 'gradle',
  Gemfile: 'bundler',
  'composer.json': 'composer',
});

export async function detectToolchain(root: string): Promise<Toolchain> {
  const manifest = parseManifest(readIfExists(join(root, 'package.json')));
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifest?.packageManager))?.[1];
  const packageManager = declared ?? MANAGER_BY_FILE.find(([file]) => existsSync(join(root, file)))?.[1];
  const makefile = (readIfExists(join(root, 'Makefile')) ?? '').split('\n');
  return {
    check: await inferCheckOnDisk(root),
    packageManager,
    commandFor(job) {
      if (scriptsOf(manifest).get(job)) return `${packageManager} run ${job}`;
      return makefile.some((line) => line.startsWith(`${job}:`)) ? `make ${job}` : undefined;
    },
  };
}
