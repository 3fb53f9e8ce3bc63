import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as v from 'valibot';
import { readTextFile, type TextEncoding } from '../system/decode-text.ts';
import type { Invocation } from '../system/invocation.ts';
import type { Environment } from '../system/process.ts';
import { type ConfigFile, isMapping, readLayer, type Settings } from './layer.ts';
import { type Config, configSchema, type Scope } from './schema.ts';

type Caller = Pick<Invocation, 'env' | 'note'>;

export const PROJECT_CONFIG = '.roundfixrc.yml';
const MISNAMED = '.roundfixrc.yaml';

/** A command may load its config more than once, and should warn only once. */
const warned = new WeakMap<Caller['note'], Set<string>>();

export function homeFolder(env: Environment): string {
  return env.HOME || homedir();
}

export function userConfigPath(env: Environment): string {
  return join(homeFolder(env), '.roundfix', 'config.yml');
}

/** The defaults, then the user's config, then that of the project at `root`, key by key. */
export function loadConfig(root: string | undefined, caller: Caller): Config {
  if (root === undefined) return loadConfigText(undefined, caller);
  const project = readTextFile(join(root, PROJECT_CONFIG), PROJECT_CONFIG);
  if (!project && existsSync(join(root, MISNAMED))) {
    warnOnce(caller.note)(`config: ${MISNAMED} is not read; rename it to ${PROJECT_CONFIG}`);
  }
  return loadConfigText(project?.text, caller, project?.encoding);
}

/** The same, with the project's config as some commit has it. */
export function loadConfigText(text: string | undefined, { env, note }: Caller, encoding?: TextEncoding): Config {
  const userPath = userConfigPath(env);
  const user = readTextFile(userPath);
  const files: ConfigFile[] = [];
  if (user?.text) files.push({ scope: 'user', file: userPath, ...user });
  if (text) files.push({ scope: 'project', file: PROJECT_CONFIG, text, encoding });

  const settings: Settings = {};
  const sources: Record<string, Scope> = {};
  for (const file of files) {
    for (const key of overlay(settings, readLayer(file, warnOnce(note)))) sources[key] = file.scope;
  }
  const config = { ...v.parse(configSchema, settings), sources };
  const expand = (path: string): string => path.replace(/^~(?=\/|$)/, () => homeFolder(env));
  config.worktree.location = expand(config.worktree.location);
  config.defaults.artifact_dir = expand(config.defaults.artifact_dir);
  config.sandbox_writable = config.sandbox_writable.map(expand);
  config.specs.root &&= expand(config.specs.root);
  adoptDefaultAgent(config);
  return config;
}

/** Each key of a section is replaced whole, be it a list, a profile or an agent. Returns the keys that were set. */
function overlay(settings: Settings, layer: Settings): string[] {
  return Object.entries(layer).flatMap(([name, value]) => {
    const lower = settings[name];
    settings[name] = isMapping(lower) && isMapping(value) ? { ...lower, ...value } : value;
    return isMapping(value) ? Object.keys(value).map((key) => `${name}.${key}`) : name;
  });
}

/** `defaults.agent` is a short way to write the `general` profile, which wins within one scope. */
function adoptDefaultAgent({ defaults, profiles, runtimes, sources }: Config): void {
  const scope = sources['defaults.agent'];
  const rival = sources['profiles.general'];
  if (!defaults.agent || !scope || rival === scope || rival === 'project') return;
  profiles.general = { preferred: { runtime: defaults.agent, ...runtimes[defaults.agent] }, fallbacks: [] };
  sources['profiles.general'] = scope;
}

function warnOnce(note: Caller['note']): (message: string) => void {
  const said = warned.get(note) ?? new Set();
  warned.set(note, said);
  return (message) => {
    if (!said.has(message)) note(message);
    said.add(message);
  };
}
