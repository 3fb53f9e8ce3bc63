import { setTimeout as sleep } from 'node:timers/promises';
import { faultEnding } from '../faults.ts';
import { at, textAt } from '../fields.ts';
import type { Probe } from '../session.ts';
import type { Setting } from '../setting.ts';
import type { Listener } from './connection.ts';
import { CANCELLED } from './exchange.ts';
import { startLink } from './link.ts';

/** Claude's adapter looks up the login in the background, and gives up without a word after 5 s. */
const LOGIN_MS = 8000;
const POLL_MS = 25;

export async function probe(setting: Setting, signal: AbortSignal): Promise<Probe> {
  let status: unknown;
  const listener: Listener = {
    notified(method, params) {
      // Claude opens a session for anyone, and says only here that nobody is logged in.
      if (method === '_auth/status_update') status = at(params, 'authStatus');
    },
    asked: () => CANCELLED,
    logged: () => {},
    broke: () => {},
  };
  const link = await startLink(setting, { env: {}, signal, listener });
  if ('kind' in link) return link;
  const { connection, greeting } = link;
  const willTell = at(greeting, 'agentCapabilities', '_meta', 'authStatus') !== undefined;
  const deadline = Date.now() + (willTell ? LOGIN_MS : 0);
  while (!status && !connection.hasExited && !signal.aborted && Date.now() < deadline) await sleep(POLL_MS);
  await connection.child.stop();
  if (textAt(status, 'kind') === 'none') return faultEnding(setting.selection.agent, 'login', 'it has no credentials');
  return { kind: 'ready', version: textAt(greeting, 'agentInfo', 'version'), login: textAt(status, 'label') };
}
