import { type ClientContext, type InitializeResponse, RequestError } from '@agentclientprotocol/sdk';
import { version } from '../../../package.json';
import { at, textAt } from '../fields.ts';
import type { Setting } from '../setting.ts';
import { withApiKey } from './authenticate.ts';
import type { Connection } from './connection.ts';

/** A session that the agent has opened. */
export interface Opened {
  sessionId: string;
  /** Whether it holds the earlier conversation. */
  remembers: boolean;
  /** The agent's reply, with its modes, models and options. */
  reply: unknown;
}

/** Gemini goes on replaying old answers after it has answered `session/load`. This silence ends the replay. */
const REPLAY_GAP_MS = 300;

export function greet(agent: ClientContext): Promise<InitializeResponse> {
  return agent.request('initialize', {
    protocolVersion: 1,
    clientInfo: { name: 'roundfix', version },
    clientCapabilities: {
      // Agents work on the disk by themselves; offered our file system, Gemini can no longer create a file.
      fs: { readTextFile: false, writeTextFile: false },
      terminal: false,
      // Keeps warnings out of the answer.
      session: { notices: {} },
    },
  });
}

/** Continues the conversation `earlier` where the agent can, and opens a new one where it cannot. */
export async function openConversation(
  connection: Connection,
  greeting: InitializeResponse,
  setting: Setting,
  earlier: string | undefined,
): Promise<Opened> {
  const { agent } = connection;
  const place = { cwd: setting.cwd, mcpServers: [] };
  const canResume = at(greeting, 'agentCapabilities', 'sessionCapabilities', 'resume');
  if (earlier && (canResume || at(greeting, 'agentCapabilities', 'loadSession'))) {
    try {
      const reply = await withApiKey(agent, greeting, setting, () =>
        agent.request(canResume ? 'session/resume' : 'session/load', { ...place, sessionId: earlier }),
      );
      if (!canResume) await connection.untilQuiet(REPLAY_GAP_MS);
      return { sessionId: earlier, remembers: true, reply };
    } catch (error) {
      // Each agent has its own code for a conversation that it has lost.
      if (!(error instanceof RequestError)) throw error;
    }
  }
  const reply = await withApiKey(agent, greeting, setting, () => agent.request('session/new', place));
  return { sessionId: textAt(reply, 'sessionId') ?? '', remembers: false, reply };
}
