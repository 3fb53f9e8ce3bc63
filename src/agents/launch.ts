import { delimiter, join, resolve } from 'node:path';
import { homeFolder } from '../config/load.ts';
import type { Config } from '../config/schema.ts';
import { type Command, type Environment, shell } from '../system/process.ts';
import { findProgram } from '../system/programs.ts';
import { BUILT_IN_AGENTS, type BuiltInAgent } from './catalog.ts';
import type { Selection } from './session.ts';

/** How an agent is started, and spoken to, on this machine. */
export interface Launch {
  protocol: 'acp' | 'command' | 'claude' | 'codex';
  command: Command;
  /** Added to the session's environment. */
  env: Environment;
  /** The agent's own folders, which a sandbox must leave writable. */
  state: readonly string[];
}

/** Where `roundfix setup` installs agents: an npm prefix that needs no special rights. */
export function agentsFolder(env: Environment): string {
  return join(homeFolder(env), '.roundfix', 'agents');
}

export function agentPrograms(env: Environment): string {
  return join(agentsFolder(env), 'node_modules', '.bin');
}

export function declaredAgent(config: Config, name: string): Config['agents'][string] | undefined {
  return Object.hasOwn(config.agents, name) ? config.agents[name] : undefined;
}

/** Undefined where the agent is not installed. A declaration wins over a built-in agent of the same name. */
export function findLaunch(selection: Selection, config: Config, env: Environment): Launch | undefined {
  const declared = declaredAgent(config, selection.agent);
  const builtIn = BUILT_IN_AGENTS.get(selection.agent);
  const script = selection.command ?? declared?.command;
  if (script === undefined) return builtIn && findBuiltIn(builtIn, env);
  return {
    protocol: declared?.protocol ?? 'acp',
    command: shell(script),
    env: { ...builtIn?.env },
    state: builtIn ? stateFolders(builtIn, env) : [],
  };
}

export function findBuiltIn(agent: BuiltInAgent, env: Environment, find = onThisMachine(env)): Launch | undefined {
  const { plain, acp } = agent;
  const state = stateFolders(agent, env);
  const named = namedProgram(agent, env);

  const adapter = find(acp[0]);
  if (adapter) {
    const engine = plain && named ? { [plain.adapterVariable]: find(named) ?? named } : {};
    return {
      protocol: 'acp',
      command: { program: adapter, args: acp.slice(1) },
      env: { ...agent.env, ...engine },
      state,
    };
  }
  const program = plain && find(named ?? plain.protocol);
  return plain && program
    ? { protocol: plain.protocol, command: { program, args: [] }, env: { ...agent.env }, state }
    : undefined;
}

/** The program that one of the agent's variables names in place of its usual one. */
export function namedProgram({ plain }: BuiltInAgent, env: Environment): string | undefined {
  return plain?.variables.map((variable) => env[variable]).find(Boolean);
}

function onThisMachine(env: Environment): (program: string) => string | undefined {
  const PATH = [env.PATH, agentPrograms(env)].filter(Boolean).join(delimiter);
  return (program) => findProgram(program, { PATH }, env.PWD);
}

function stateFolders({ state, stateVariable }: BuiltInAgent, env: Environment): string[] {
  const moved = stateVariable && env[stateVariable];
  return (moved ? [moved] : state).map((path) => resolve(homeFolder(env), path));
}

/** What to do about a built-in agent that was not found. */
export function installHint(name: string, env: Environment): string {
  const agent = BUILT_IN_AGENTS.get(name);
  const variable = agent?.plain?.variables.find((candidate) => env[candidate]);
  if (variable) return `${variable} names ${env[variable]}, which is not a program: correct it or unset it`;
  if (!agent?.npm) return `Install ${name}, so that \`${agent?.acp[0]}\` is on PATH`;
  const byHand = `npm install -g ${agent.npm} --allow-scripts=${withoutVersion(agent.npm)}`;
  return `Run \`roundfix setup --agent ${name}\`, or \`${byHand}\``;
}

export function withoutVersion(npm: string): string {
  return npm.replace(/(?<=.)@.*/, '');
}
