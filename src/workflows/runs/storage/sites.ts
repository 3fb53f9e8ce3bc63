import { dirname } from 'node:path';
import type { Project } from '../../../engine/project.ts';
import type { Repository } from '../../../git/repository.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { everyStateDir, projectOf, thisStateDir } from '../find-runs.ts';

/** A folder that has had Runs. It has no repository if it was repaired without git, or has since been deleted. */
export interface Site {
  root: string;
  stateDir: string;
  repository?: Repository;
}

export const siteOf = (project: Project): Site => ({ ...project, root: project.repository.mainRoot });

export async function thisSite(invocation: Invocation): Promise<Site> {
  return siteAt(await thisStateDir(invocation), invocation);
}

export async function everySite(invocation: Invocation): Promise<Site[]> {
  const sites: Site[] = [];
  for (const stateDir of await everyStateDir(invocation)) sites.push(await siteAt(stateDir, invocation));
  return sites;
}

async function siteAt(stateDir: string, invocation: Invocation): Promise<Site> {
  const project = await projectOf({ stateDir }, invocation);
  return project ? siteOf(project) : { root: dirname(stateDir), stateDir };
}
