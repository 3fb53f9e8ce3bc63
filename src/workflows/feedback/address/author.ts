import { posix } from 'node:path';
import { hasAgentFlags, usableAgents } from '../../../agents/profiles.ts';
import type { Config } from '../../../config/schema.ts';
import { specLayoutOf } from '../../../documents/spec-location.ts';
import type { RunInvocation } from '../../../engine/run.ts';
import { trailerValues } from '../../../git/commits.ts';
import type { Repository } from '../../../git/repository.ts';
import { listTree } from '../../../git/trees.ts';
import type { Fixer } from '../batch-item.ts';
import type { Target } from '../target.ts';

/**
 * Where Roundfix wrote the branch, the agent that did most of it, and its Spec. The trailers come from the pull
 * request, so they only choose among the agents that this machine and the base's config have.
 */
export async function authorOf(
  { project }: Target,
  config: Config,
  range: { base: string; head: string },
  invocation: RunInvocation,
): Promise<Pick<Fixer, 'agent' | 'specFiles'>> {
  const { repository } = project;
  const commonTrailer = async (key: string): Promise<string | undefined> =>
    commonest(await trailerValues(repository, `${range.base}..${range.head}`, key));

  const wrote = await commonTrailer('Roundfix-Agent');
  const isChosen = hasAgentFlags(invocation.choice);
  const agent = isChosen ? undefined : usableAgents(config, invocation.env).find((name) => name === wrote);
  if (wrote && !agent && !isChosen)
    invocation.note(`${wrote} wrote this branch but is not here, so the review profile is used.`);

  return { agent, specFiles: await specFiles(repository, config, range.head, await commonTrailer('Roundfix-Spec')) };
}

async function specFiles({ root, objects }: Repository, config: Config, head: string, slug = ''): Promise<string[]> {
  if (!/^\w[\w.-]*$/.test(slug)) return [];
  const { specsRoot, archives } = specLayoutOf(root, config.specs.root);
  for (const folder of [specsRoot, ...archives].map((place) => posix.join(place, slug))) {
    const names = [...(await listTree(objects, head, folder)).keys()].filter((name) => /^[\w.-]+\.md$/.test(name));
    if (names.length > 0) return names.slice(0, 200).map((name) => posix.join(folder, name));
  }
  return [];
}

/** Of several that are as common, the first. */
function commonest(values: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}
