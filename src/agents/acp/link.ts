import type { InitializeResponse } from '@agentclientprotocol/sdk';
import { countDown } from '../../system/countdown.ts';
import type { Environment } from '../../system/process.ts';
import { formatDuration } from '../../system/time.ts';
import { BUILT_IN_AGENTS } from '../catalog.ts';
import { faultEnding } from '../faults.ts';
import type { FaultEnding, TurnEnding } from '../session.ts';
import type { Setting } from '../setting.ts';
import { Connection, type Listener } from './connection.ts';
import { failureEnding } from './failure.ts';
import { greet, type Opened, openConversation } from './handshake.ts';
import { tune } from './tuning.ts';

/** A running agent with a session that is ready for a prompt. */
export interface Link extends Opened {
  connection: Connection;
  greeting: InitializeResponse;
}

interface LinkOptions {
  env: Environment;
  signal: AbortSignal;
  listener: Listener;
  /** The conversation to continue. */
  earlier?: string;
}

/** Agents have taken most of a minute to start on a busy machine. */
const HANDSHAKE_MS = { least: 15_000, most: 180_000 };

/** Starts the agent and readies a session. No work has been asked for yet, so whatever goes wrong is a fault. */
export async function startLink(setting: Setting, options: LinkOptions): Promise<Link | FaultEnding> {
  const first = await tryLink(setting, options);
  if (!('kind' in first) || first.kind === 'fault') return first;
  // It may have lost a race for its own state folder, or choked on the conversation that it was to continue.
  const second = await tryLink(setting, { ...options, earlier: undefined });
  if (!('kind' in second) || second.kind === 'fault') return second;
  const said = second.kind === 'failed' ? second.message : second.kind;
  return faultEnding(setting.selection.agent, 'spawn', `no ACP handshake: ${said}`);
}

async function tryLink(setting: Setting, options: LinkOptions): Promise<Link | TurnEnding> {
  const { agent, model } = setting.selection;
  const { signal, listener, earlier } = options;
  const variable = BUILT_IN_AGENTS.get(agent)?.modelVariable;
  const env = { ...options.env, ...(variable && model && { [variable]: model }) };
  const patience = Math.min(Math.max(setting.idleTimeoutMs, HANDSHAKE_MS.least), HANDSHAKE_MS.most);
  let connection: Connection | undefined;
  let isStopped = false;
  const stop = (): void => {
    isStopped = true;
    void connection?.child.stop();
  };
  const cancelTimeout = countDown(patience, stop);
  const began = Date.now();
  signal.addEventListener('abort', stop);
  try {
    connection = new Connection(setting, env, listener);
    const greeting = await greet(connection.agent);
    const opened = await openConversation(connection, greeting, setting, earlier);
    await tune(connection.agent, opened, setting);
    signal.throwIfAborted();
    if (isStopped) throw new Error('The handshake was cut short');
    return { ...opened, connection, greeting };
  } catch (error) {
    const ending = isStopped ? silence(agent, Date.now() - began) : await failureEnding(agent, error, connection);
    await connection?.child.stop();
    return ending;
  } finally {
    cancelTimeout();
    signal.removeEventListener('abort', stop);
  }
}

function silence(agent: string, waitedMs: number): FaultEnding {
  const advice = 'a program that does not speak ACP is declared under `agents:` with `protocol: command`';
  return faultEnding(agent, 'spawn', `no ACP handshake in ${formatDuration(waitedMs)}; ${advice}`);
}
