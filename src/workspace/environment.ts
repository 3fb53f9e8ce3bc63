import { delimiter, isAbsolute, join, relative } from 'node:path';
import { isInside } from '../system/files.ts';
import type { Environment } from '../system/process.ts';
import { ownBuildFolders } from './build-folders.ts';

const GITHUB_TOKENS = /^(GH|GITHUB)_(ENTERPRISE_)?TOKEN$/;
const SEARCH_PATHS =
  /^(PYTHONPATH|NODE_PATH|RUBYLIB|GEM_PATH|GEM_HOME|BUNDLE_GEMFILE|BUNDLE_PATH|VIRTUAL_ENV|PERL5LIB|CLASSPATH|GOWORK|CONDA_PREFIX)$/;

/** The user's environment for the copy of `root` at `tree`: no GitHub tokens, and paths that lead into the copy. */
export function workspaceEnvironment(inherited: Environment, root: string, tree: string, slot: number): Environment {
  const moved = (path: string): string =>
    isAbsolute(path) && isInside(root, path) ? join(tree, relative(root, path)) : path;
  const env: Environment = {};
  for (const [name, value = ''] of Object.entries(inherited)) {
    if (GITHUB_TOKENS.test(name)) continue;
    env[name] = SEARCH_PATHS.test(name) ? value.split(delimiter).map(moved).join(delimiter) : value;
  }
  // Tools may be in an ignored folder that is not copied, so the user's own folders stay on PATH, behind ours.
  const path = inherited.PATH?.split(delimiter).flatMap((folder) => [moved(folder), folder]);
  const builds = ownBuildFolders(inherited, root, tree);
  return {
    ...env,
    ...builds,
    PATH: path && [...new Set(path)].join(delimiter),
    PWD: tree,
    ROUNDFIX_SLOT: String(slot),
  };
}
