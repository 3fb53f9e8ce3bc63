import { existsSync } from 'node:fs';
import type { Config, Profile as WrittenProfile } from '../config/schema.ts';
import { RoundfixError } from '../system/errors.ts';
import type { Environment } from '../system/process.ts';
import { BUILT_IN_AGENTS } from './catalog.ts';
import { agentInImage } from './in-image.ts';
import { declaredAgent, findBuiltIn, findLaunch, installHint } from './launch.ts';
import type { Selection } from './session.ts';

/** What the command line asked for. */
export interface AgentChoice extends Partial<Selection> {
  /** One entry for each proposal to make: an agent's name, or nothing for whoever would do the work anyway. */
  bestOf?: readonly (string | undefined)[];
}

export interface Staffing {
  source: 'flag' | 'project' | 'user' | 'installed';
  /** The preferred selection, then its fallbacks. */
  selections: Selection[];
  /** Those who get the work in turn once it has failed. */
  escalate?: Selection[];
}

export interface Profile extends Staffing {
  source: 'project' | 'user';
  /** The category that it was written for: the one asked about, or `general`. */
  category: string;
}

/** Whether any agent flag was given. */
export function hasAgentFlags(choice: AgentChoice = {}): boolean {
  return Object.values(choice).some((flag) => flag !== undefined);
}

/** The built-in agents that are on this machine, in the order in which one is picked. */
export function installedAgents(env: Environment): string[] {
  return [...BUILT_IN_AGENTS].flatMap(([name, agent]) => {
    const launch = findBuiltIn(agent, env);
    return launch && (!agent.sharesName || launch.state.some((folder) => existsSync(folder))) ? name : [];
  });
}

/** The category's own profile, else `general`. */
export function findProfile(config: Config, wanted: string): Profile | undefined {
  const profiles = new Map(Object.entries(config.profiles));
  const category = profiles.get(wanted) ? wanted : 'general';
  const profile = profiles.get(category);
  if (!profile) return undefined;
  return {
    category,
    source: config.sources[`profiles.${category}`] ?? 'user',
    selections: [profile.preferred, ...profile.fallbacks].map(selectionOf),
    escalate: profile.escalate?.map(selectionOf),
  };
}

/** All whom a profile may put to work. */
export function selectionsOf({ preferred, fallbacks, escalate = [] }: WrittenProfile): Selection[] {
  return [preferred, ...fallbacks, ...escalate].map(selectionOf);
}

function selectionOf({ runtime, model, reasoning_effort: effort }: WrittenProfile['preferred']): Selection {
  return { agent: runtime, model: model || undefined, effort: effort || undefined };
}

/** Fills in from `runtimes.<agent>` what a selection leaves open. */
function tuned(config: Config, selection: Selection): Selection {
  const tuning = config.runtimes[selection.agent];
  const model = selection.model ?? tuning?.model;
  const effort = selection.effort ?? tuning?.reasoning_effort;
  return { ...selection, model: model || undefined, effort: effort || undefined };
}

/** Who does one category of work. Starts no process: a fallback is only tried when it is needed. */
export function selectAgents(config: Config, env: Environment, choice: AgentChoice, category: string): Staffing {
  const staffing = choose(config, env, choice, category);
  const { source, selections, escalate = [] } = staffing;
  const rivals = (choice.bestOf ?? []).flatMap((agent) => (agent && agent !== choice.agent ? { agent } : []));
  for (const selection of [...selections, ...escalate, ...rivals]) requireKnown(selection, config);
  for (const rival of rivals) requireInstalled([rival], config, env, ' (named by --best-of)');
  requireInstalled(selections, config, env, source === 'flag' ? '' : ` (the ${source} profile for ${category} work)`);
  return staffing;
}

/** One of them is enough. */
function requireInstalled(selections: readonly Selection[], config: Config, env: Environment, owner: string): void {
  if (selections.some((selection) => agentInImage(selection, config) ?? findLaunch(selection, config, env))) return;
  const names = [...new Set(selections.map(({ agent }) => agent))];
  const [other] = usableAgents(config, env);
  throw new RoundfixError('preflight', `agent not installed: ${names.join(', ')}${owner}`, {
    hint: `${installHint(names[0] ?? '', env)}${other ? `, or pass --agent ${other}` : ''}.`,
  });
}

function choose(config: Config, env: Environment, choice: AgentChoice, category: string): Staffing {
  const { agent, model, effort, command } = choice;
  if (agent !== undefined) return { source: 'flag', selections: [tuned(config, { agent, model, effort, command })] };

  const profile = findProfile(config, category);
  const [preferred, ...fallbacks] = profile?.selections ?? [];
  if (profile && preferred) {
    const amended = { ...preferred, model: model ?? preferred.model, effort: effort ?? preferred.effort, command };
    const source = (model ?? effort ?? command) ? 'flag' : profile.source;
    return { source, selections: [amended, ...fallbacks], escalate: profile.escalate };
  }
  if (command !== undefined) return { source: 'flag', selections: [{ agent: 'custom', model, effort, command }] };

  const [rival] = choice.bestOf ?? [];
  if (rival) return { source: 'flag', selections: [tuned(config, { agent: rival, model, effort })] };
  const [first] = usableAgents(config, env);
  if (first) return { source: 'installed', selections: [tuned(config, { agent: first, model, effort })] };
  throw new RoundfixError('preflight', `no coding agent is installed (looked for ${builtInNames().join(', ')})`, {
    hint: 'Run `roundfix setup` to install one, or declare your own under `agents:` in .roundfixrc.yml.',
  });
}

/** The installed agents, then the declared ones. */
export function usableAgents(config: Config, env: Environment): string[] {
  return [...new Set([...installedAgents(env), ...Object.keys(config.agents)])];
}

export function requireKnown({ agent, command }: Selection, config: Config): void {
  if (command !== undefined || BUILT_IN_AGENTS.has(agent) || declaredAgent(config, agent)) return;
  const known = new Set([...builtInNames(), ...Object.keys(config.agents)]);
  throw new RoundfixError('preflight', `unknown agent "${agent}"`, {
    hint: `Name one of ${[...known].join(', ')}, or declare it under \`agents:\` in .roundfixrc.yml.`,
  });
}

function builtInNames(): string[] {
  return [...BUILT_IN_AGENTS.keys()];
}
