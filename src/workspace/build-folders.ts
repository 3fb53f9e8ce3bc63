import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { isInside } from '../system/files.ts';
import { isRecord } from '../system/is-record.ts';
import type { Environment } from '../system/process.ts';
import { HANDOUT_FOLDER } from './workspace.ts';

/** Where these tools build when nothing is set, which is where a workspace keeps their output from check to check. */
const USUAL_PLACES: Readonly<Record<string, string>> = {
  CARGO_TARGET_DIR: 'target',
  CARGO_BUILD_TARGET_DIR: 'target',
  CARGO_BUILD_BUILD_DIR: 'target',
  CARGO_LLVM_COV_TARGET_DIR: 'target/llvm-cov-target',
  UV_PROJECT_ENVIRONMENT: '.venv',
  MYPY_CACHE_DIR: '.mypy_cache',
  RUFF_CACHE_DIR: '.ruff_cache',
};

/** A project that always builds elsewhere may not ignore these tools' output, so it goes where git never looks. */
const OTHERS = [
  ...['MIX_BUILD_ROOT', 'MIX_BUILD_PATH', 'REBAR_BASE_DIR', 'DUNE_BUILD_DIR', 'CABAL_BUILDDIR', 'SWIFTPM_BUILD_DIR'],
  ...['ZIG_LOCAL_CACHE_DIR', 'KBUILD_OUTPUT', 'MAKEOBJDIRPREFIX', 'ArtifactsPath', 'COVERAGE_FILE'],
];

const CARGO_SETTINGS = { 'target-dir': 'CARGO_TARGET_DIR', 'build-dir': 'CARGO_BUILD_BUILD_DIR' };

/**
 * The variables that keep a build inside the copy of `root` at `tree`. In a folder that it shares with the checkout, a
 * tool takes the copy for the project itself, and the user's next build would run a proposal's code.
 */
export function ownBuildFolders(inherited: Environment, root: string, tree: string): Environment {
  const asked = { ...cargoFolders(inherited, root, tree), ...inherited };
  const own: Environment = {};
  for (const name of [...Object.keys(USUAL_PLACES), ...OTHERS]) {
    const value = asked[name];
    // Cargo fills in a placeholder such as `{cargo-cache-home}`.
    if (!value || (isInside(tree, resolve(tree, value)) && !value.startsWith('{'))) continue;
    const elsewhere = USUAL_PLACES[name] ?? join(HANDOUT_FOLDER, 'builds', name);
    own[name] = join(tree, value.startsWith('/') && isInside(root, value) ? relative(root, value) : elsewhere);
  }
  return own;
}

/** What Cargo's config files say, as the variables that would say the same. The nearest file wins. */
function cargoFolders({ CARGO_HOME, HOME = '/' }: Environment, root: string, tree: string): Environment {
  const above: string[] = [];
  for (let folder = tree; folder !== dirname(folder); folder = dirname(folder)) above.unshift(dirname(folder));
  const homes = [CARGO_HOME ?? join(HOME, '.cargo'), ...[...above, root].map((folder) => join(folder, '.cargo'))];
  const folders: Environment = {};
  for (const home of homes) {
    const build = readBuildTable(join(home, 'config')) ?? readBuildTable(join(home, 'config.toml'));
    const from = dirname(home) === root ? tree : dirname(home);
    for (const [key, name] of Object.entries(CARGO_SETTINGS)) {
      const value = build?.[key];
      if (typeof value === 'string') folders[name] = value.startsWith('{') ? value : resolve(from, value);
    }
  }
  return folders;
}

function readBuildTable(file: string): Record<string, unknown> | undefined {
  // There mostly is none, and an error costs more than this look.
  if (!existsSync(file)) return undefined;
  try {
    const { build } = parse(readFileSync(file, 'utf8'));
    return isRecord(build) ? build : undefined;
  } catch {
    // Cargo will refuse it too.
    return undefined;
  }
}
