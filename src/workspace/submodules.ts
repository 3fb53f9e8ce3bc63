import { join } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { type GitTemplate, readGitTemplate, writeGitDirectory } from './private-git.ts';

const templates = new WeakMap<Repository, Promise<GitTemplate>>();

/** Gives the copy of a submodule a private `.git` too, detached at `commit` as `git submodule update` leaves it. */
export async function writeSubmoduleGit(folder: string, users: Repository, commit: string): Promise<string> {
  const template = templates.get(users) ?? readGitTemplate(users);
  templates.set(users, template);
  const gitDir = join(folder, '.git');
  writeGitDirectory(gitDir, await template, undefined, commit);
  return gitDir;
}
