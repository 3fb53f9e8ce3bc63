import { usableAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import { activeSpecs, specLayoutOf } from '../../documents/spec-location.ts';
import { openProject } from '../../engine/project.ts';
import { listRunIds } from '../../journal/run-folder.ts';
import type { Invocation } from '../../system/invocation.ts';

const RECENT_RUNS = 20;

/** The agents, recent Runs or active Specs that a command line could name here. */
export async function namesOf(kind: string, invocation: Invocation): Promise<string[]> {
  const { repository, stateDir } = await openProject(invocation);
  if (kind === 'run-id') return listRunIds(stateDir).slice(-RECENT_RUNS);
  const config = loadConfig(repository.root, invocation);
  if (kind === 'agent') return usableAgents(config, invocation.env);
  return activeSpecs(specLayoutOf(repository.root, config.specs.root)).map(({ slug }) => slug);
}
