import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { recoverCheckout } from '../git/checkout/undo.ts';
import { findRepository, type Repository } from '../git/repository.ts';
import { RoundfixError } from '../system/errors.ts';
import { readIfExists } from '../system/files.ts';
import type { Invocation } from '../system/invocation.ts';

/** The repository that a command was typed in, and where its state is. */
export interface Project {
  repository: Repository;
  /** `.roundfix` in the main checkout, shared by its linked worktrees. It may not exist yet. */
  stateDir: string;
}

export async function findProject({ cwd, env, note }: Invocation): Promise<Project | undefined> {
  const repository = await findRepository(cwd, env);
  if (repository) await recoverCheckout({ root: repository.root, repository }, note);
  return repository && { repository, stateDir: join(repository.mainRoot, '.roundfix') };
}

export async function openProject(invocation: Invocation): Promise<Project> {
  const project = await findProject(invocation);
  if (project) return project;
  throw new RoundfixError('preflight', `${invocation.cwd} is not in a git repository`, {
    hint: 'Change to your repository, or make one with `git init`.',
  });
}

/**
 * What keeps git and the project's linters out of the state. Prettier and markdownlint read no nested `.gitignore`,
 * and Biome only where it is told to, but each reads a config beside the files.
 */
const KEEP_OUT = {
  '.gitignore': '*\n!/templates/\n!/templates/**\n',
  '.prettierrc': 'rangeEnd: 0\n',
  '.markdownlint.yaml': 'default: false\n',
  'biome.jsonc': '{ "root": false, "files": { "includes": ["!**"] } }\n',
};

/** Call before the first write under `stateDir`. All of it is ignored by git but the user's templates. */
export function createStateDir(stateDir: string): void {
  mkdirSync(stateDir, { recursive: true });
  for (const [name, text] of Object.entries(KEEP_OUT)) {
    if (!readIfExists(join(stateDir, name))) writeFileSync(join(stateDir, name), text);
  }
}
