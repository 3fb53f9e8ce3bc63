import { mkdirSync } from 'node:fs';
import type { Config } from '../config/schema.ts';
import { shell } from '../system/process.ts';
import { BUILT_IN_AGENTS } from './catalog.ts';
import { agentInImage, findInImage } from './in-image.ts';
import { findLaunch, installHint, type Launch } from './launch.ts';
import { locateOwnScript } from './own-script.ts';
import type { AgentSession, Fault, Selection, SessionOptions } from './session.ts';

/** Starts nothing yet. An agent that is not installed gives a session whose every turn is a `spawn` fault. */
export async function openSession(
  selection: Selection,
  config: Config,
  options: SessionOptions,
): Promise<AgentSession> {
  const inImage = agentInImage(selection, config);
  const found = inImage ? await findInImage(inImage, options) : findLaunch(selection, config, options.env);
  if (inImage && !found) {
    const message = `${selection.agent} is not installed in the image ${config.sandbox_image}`;
    return absentSession({ kind: 'spawn', message, hint: 'Add it to the image, or name an agent that the image has.' });
  }
  if (!found) {
    const hint = `${installHint(selection.agent, options.env)}.`;
    return absentSession({ kind: 'spawn', message: `${selection.agent} is not installed`, hint });
  }
  if (config.sandbox !== 'none') createStateFolders(found);
  const isNested = config.sandbox !== 'none' && BUILT_IN_AGENTS.get(selection.agent)?.hasOwnSandbox === true;
  const setting = {
    ...options,
    fullAccess: options.fullAccess || isNested,
    selection,
    launch: withOwnScript(found, options),
  };
  if (found.protocol === 'command') return new (await import('./command-session.ts')).CommandSession(setting);
  if (found.protocol === 'acp') return new (await import('./acp/session.ts')).AcpSession(setting);
  const { HeadlessSession } = await import('./headless/session.ts');
  return new HeadlessSession(setting, found.protocol);
}

/** A sandbox can open up only what exists, and an agent that has never run has no folders yet. */
function createStateFolders({ state }: Launch): void {
  for (const path of state) if (!path.endsWith('.json')) mkdirSync(path, { recursive: true, mode: 0o700 });
}

function withOwnScript(launch: Launch, { cwd, checkout }: SessionOptions): Launch {
  const [flag, script] = launch.command.args;
  if (flag !== '-c' || script === undefined || checkout === undefined) return launch;
  return { ...launch, command: shell(locateOwnScript(script, cwd, checkout)) };
}

function absentSession(fault: Fault): AgentSession {
  return {
    resumeToken: undefined,
    turn: async () => ({ ending: { kind: 'fault', fault }, answer: '', usage: { basis: 'unreported' } }),
    close: async () => {},
  };
}
