import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProject, openProject, type Project } from '../../engine/project.ts';
import type { Repository } from '../../git/repository.ts';
import type { Invocation } from '../../system/invocation.ts';
import { everyStateDir } from '../runs/find-runs.ts';

/** A folder that has had Runs. It has no repository if it was repaired without git, or has since been deleted. */
export interface Site {
  root: string;
  stateDir: string;
  repository?: Repository;
}

export const siteOf = (project: Project): Site => ({ ...project, root: project.repository.mainRoot });

export async function thisSite(invocation: Invocation): Promise<Site> {
  const stateDir = join(invocation.cwd, '.roundfix');
  const isWithoutGit = existsSync(join(stateDir, 'runs')) && !(await findProject(invocation));
  return isWithoutGit ? { root: invocation.cwd, stateDir } : siteOf(await openProject(invocation));
}

export async function everySite(invocation: Invocation): Promise<Site[]> {
  const sites: Site[] = [];
  const here = await findProject(invocation);
  for (const stateDir of await everyStateDir(invocation)) {
    const root = dirname(stateDir);
    const project =
      stateDir === here?.stateDir ? here : existsSync(root) && (await findProject({ ...invocation, cwd: root }));
    sites.push(project && project.stateDir === stateDir ? siteOf(project) : { root, stateDir });
  }
  return sites;
}
