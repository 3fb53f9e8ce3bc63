import { findProfile, selectAgents, usableAgents } from '../../../agents/profiles.ts';
import type { Selection } from '../../../agents/session.ts';
import { choicesOf } from '../../../config/keys.ts';
import { loadConfig } from '../../../config/load.ts';
import { findProject } from '../../../engine/project.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { type Bench, type Proof, proveAll, selectionKey } from '../proof.ts';

/** Who would do one category of work. */
export interface EffectiveProfile {
  category: string;
  source: 'project' | 'user' | 'installed' | 'none';
  inheritedFrom?: string;
  /** The preferred one first. */
  selections: Selection[];
  escalate?: Selection[];
}

export interface ProvenSelection extends Proof {
  categories: string[];
}

const CATEGORIES = choicesOf('profiles');

export function requireCategory(name: string): string {
  if (CATEGORIES.includes(name)) return name;
  throw new RoundfixError('usage', `unknown category "${name}"`, { hint: `Name one of ${CATEGORIES.join(', ')}.` });
}

export async function openBench(invocation: Invocation): Promise<Bench & { inRepository: boolean }> {
  const root = (await findProject(invocation))?.repository.root;
  return { invocation, config: loadConfig(root, invocation), root: root ?? invocation.cwd, inRepository: !!root };
}

export function effectiveProfiles(
  { config, invocation: { env } }: Bench,
  only: string | undefined,
): EffectiveProfile[] {
  return (only === undefined ? CATEGORIES : [requireCategory(only)]).map((category) => {
    const profile = findProfile(config, category);
    if (profile)
      return { ...profile, category, inheritedFrom: profile.category === category ? undefined : profile.category };
    if (usableAgents(config, env).length === 0) return { category, source: 'none', selections: [] };
    return { category, source: 'installed', selections: selectAgents(config, env, {}, category).selections };
  });
}

/** Opens a throwaway session for each distinct selection. */
export async function validateProfiles(bench: Bench, only: string | undefined): Promise<ProvenSelection[]> {
  const profiles = effectiveProfiles(bench, only);
  // With nobody to prove, the refusal is the one that a Run would meet.
  if (profiles.every(({ source }) => source === 'none'))
    selectAgents(bench.config, bench.invocation.env, {}, 'general');
  const withEscalation = profiles.map(({ category, selections, escalate = [] }) => ({
    category,
    selections: [...selections, ...escalate],
  }));
  return proveProfiles(withEscalation, bench);
}

export async function proveProfiles(
  profiles: readonly Pick<EffectiveProfile, 'category' | 'selections'>[],
  bench: Bench,
): Promise<ProvenSelection[]> {
  const proofs = await proveAll(
    profiles.flatMap(({ selections }) => selections),
    bench,
  );
  return proofs.map((proof) => {
    const users = profiles.filter(({ selections }) =>
      selections.map(selectionKey).includes(selectionKey(proof.selection)),
    );
    return { ...proof, categories: users.map(({ category }) => category) };
  });
}
