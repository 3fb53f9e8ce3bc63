import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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

export async function findProject({ cwd, env }: Invocation): Promise<Project | undefined> {
  const repository = await findRepository(cwd, env);
  return repository && { repository, stateDir: join(repository.mainRoot, '.roundfix') };
}

export async function openProject(invocation: Invocation): Promise<Project> {
  const project = await findProject(invocation);
  if (project) return project;
  throw new RoundfixError('preflight', `${invocation.cwd} is not in a git repository`, {
    hint: 'Change to your repository, or make one with `git init`.',
  });
}

/** Call before the first write under `stateDir`. All of it is ignored by git but the user's templates. */
export function createStateDir(stateDir: string): void {
  const ignoreFile = join(stateDir, '.gitignore');
  if (readIfExists(ignoreFile)) return;
  mkdirSync(stateDir, { recursive: true });
  writeFileSync(ignoreFile, '*\n!/templates/\n!/templates/**\n');
}
