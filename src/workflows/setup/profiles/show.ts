import { findProfile, selectAgents, usableAgents } from '../../../agents/profiles.ts';
import type { Selection } from '../../../agents/session.ts';
import { choicesOf } from '../../../config/keys.ts';
import { loadConfig } from '../../../config/load.ts';
import { findProject } from '../../../engine/project.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { type Proof, type ProofSetting, proveAll, selectionKey } from '../proof.ts';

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

export async function openProofSetting(invocation: Invocation): Promise<ProofSetting & { inRepository: boolean }> {
  const root = (await findProject(invocation))?.repository.root;
  return { invocation, config: loadConfig(root, invocation), root: root ?? invocation.cwd, inRepository: !!root };
}

export function effectiveProfiles(
  { config, invocation: { env } }: ProofSetting,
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
export async function validateProfiles(setting: ProofSetting, only: string | undefined): Promise<ProvenSelection[]> {
  const profiles = effectiveProfiles(setting, only);
  // With nobody to prove, the refusal is the one that a Run would meet.
  if (profiles.every(({ source }) => source === 'none'))
    selectAgents(setting.config, setting.invocation.env, {}, 'general');
  const withEscalation = profiles.map(({ category, selections, escalate = [] }) => ({
    category,
    selections: [...selections, ...escalate],
  }));
  return proveProfiles(withEscalation, setting);
}

export async function proveProfiles(
  profiles: readonly Pick<EffectiveProfile, 'category' | 'selections'>[],
  setting: ProofSetting,
): Promise<ProvenSelection[]> {
  const proofs = await proveAll(
    profiles.flatMap(({ selections }) => selections),
    setting,
  );
  return proofs.map((proof) => {
    const users = profiles.filter(({ selections }) =>
      selections.map(selectionKey).includes(selectionKey(proof.selection)),
    );
    return { ...proof, categories: users.map(({ category }) => category) };
  });
}
