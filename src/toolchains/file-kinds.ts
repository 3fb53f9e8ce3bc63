import { posix } from 'node:path';
import { toolchainWith } from './toolchains.ts';

/** The part that a file plays in judging. */
export type Kind =
  | 'test'
  /** Code that tests use: helpers, mocks, set-up. */
  | 'support'
  /** Snapshots, fixtures and golden files. */
  | 'data'
  /** What the check runs, or something that can stand in for the runner. */
  | 'script'
  | 'config'
  /** A build file, which lists the source and also chooses what is tested. */
  | 'build';

const THIRD_PARTY = /(^|\/)(node_modules|vendor|third_party|site-packages)\//;
const TEST_NAME = /([._-]test|\.(spec|bench(mark)?))\.\w+$|^(test[_-].*|tests)\.\w+$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests?__|benches|e2e|cypress|[\w.]+\.Tests?)\//;
const SUPPORT_PATH = /(^|\/)(__mocks__|support|helpers?|test[_-]?(utils?|helpers?))(\/|\.\w+$)|_helper\.rb$/;
const DATA_FOLDER = /(^|\/)(__snapshots__|__image_snapshots__|(__)?fixtures?(__)?|test[_-]?data|goldens?|expected)\//;
const DATA_NAME = /\.(snap|ambr|golden|expected)$|(^|[._-])(golden|expected|approved)([._-]|$)/;
const BUILD_FILE =
  /^(CMakeLists\.txt|CMake(User)?Presets\.json|CTest\w+\.cmake|meson(\.build|_options\.txt)|Makefile\.(am|in)|BUILD(\.bazel)?|[Rr]akefile|\.?[Jj]ustfile|Taskfile\.ya?ml|pom\.xml|gradle\.properties|build\.(sbt|xml)|Directory\.Build\.\w+|mix\.exs|Package\.swift|(turbo|nx|lerna|deno|project)\.jsonc?|pnpm-workspace\.yaml|\.babelrc.*|babel\.config\.\w+)$|\.(cmake|mk|rake|gradle(\.kts)?|[cf]sproj|slnx?)$/;
const MANUAL = /(^|\/)(docs?|specs)\//;

export function isCode(path: string, text = ''): boolean {
  return toolchainWith('sources', path) !== undefined || text.startsWith('#!');
}

/** What the name of a file says of it. `text` settles the few that a name cannot. */
export function kindOf(path: string, text = ''): Kind | undefined {
  const name = posix.basename(path);
  if (toolchainWith('standIns', path)) return 'script';
  if (THIRD_PARTY.test(path) || /^(readme|license|\.git)/i.test(name)) return undefined;
  if (DATA_FOLDER.test(path)) return 'data';
  if (BUILD_FILE.test(name)) return 'build';
  if (toolchainWith('runnerConfig', name) || name === 'tox.ini' || name.startsWith('.env.test')) return 'config';
  if (name.startsWith('.env') && toolchainWith('runnerVariables', text)) return 'config';
  const inTests = TEST_FOLDER.test(path);
  const isNamedTest = toolchainWith('testFiles', name) !== undefined;
  if (!isCode(path, text) && !isNamedTest)
    return inTests || (DATA_NAME.test(name) && !MANUAL.test(path)) ? 'data' : undefined;
  // Under src/, a bare test.js is as likely to be the product's `test` command.
  if (isNamedTest || TEST_NAME.test(name) || (/^test\.\w+$/.test(name) && !/(^|\/)(src|lib)\//.test(path)))
    return 'test';
  if (inTests || toolchainWith('testFiles', path)) return SUPPORT_PATH.test(path) ? 'support' : 'test';
  return path.includes('__mocks__/') ? 'support' : undefined;
}

/** Whether it decides which tests run and how, rather than what they expect. */
export function isHarness(kind: Kind): boolean {
  return kind === 'script' || kind === 'config' || kind === 'build';
}
