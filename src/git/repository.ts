import { basename, dirname } from 'node:path';
import { RoundfixError } from '../system/errors.ts';
import type { Environment } from '../system/process.ts';
import { type GitPlace, git } from './git.ts';
import { ObjectStore } from './objects.ts';

/** A checkout. Git runs at its top, so `cwd` is `root`. */
export interface Repository extends GitPlace {
  root: string;
  /** This checkout's own git directory. */
  gitDir: string;
  /** The git directory that all linked worktrees share. */
  commonDir: string;
  /** The top of the main checkout; in a linked worktree, not `root`. */
  mainRoot: string;
  objects: ObjectStore;
}

// Git sets these for its hooks. Inherited, they would aim a workspace's commands at the user's repository.
const LOCATING = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)$/;

export function withoutGitLocation(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATING.test(name)));
}

/** The checkout that holds `cwd`, if one does. */
export async function findRepository(cwd: string, inherited: Environment): Promise<Repository | undefined> {
  const env = withoutGitLocation(inherited);
  const paths = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const args = ['rev-parse', ...paths, '--show-object-format'];
  const found = await git({ cwd, env }, args, { expect: [0, 128], env: { LC_ALL: 'C' } });
  if (found.code !== 0 && /not a git repository|must be run in a work tree/.test(found.stderr)) return undefined;
  const [root, gitDir, commonDir, algorithm] = found.text.split('\n');
  if (!root || !gitDir || !commonDir || !algorithm) {
    throw new RoundfixError('preflight', found.stderr, { hint: 'Mend what git reports, then try again.' });
  }
  const linked = gitDir !== commonDir;
  const mainRoot = !linked ? root : basename(commonDir) === '.git' ? dirname(commonDir) : commonDir;
  const place = { cwd: root, env };
  return { ...place, root, gitDir, commonDir, mainRoot, objects: new ObjectStore(place, commonDir, algorithm) };
}
