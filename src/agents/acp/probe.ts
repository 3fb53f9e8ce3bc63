import { faultEnding } from '../faults.ts';
import { at, textAt } from '../fields.ts';
import type { Probe } from '../probe.ts';
import type { Setting } from '../setting.ts';
import type { Listener } from './connection.ts';
import { CANCELLED } from './exchange.ts';
import { startLink } from './link.ts';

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
  await link.connection.child.stop();
  if (textAt(status, 'kind') === 'none') return faultEnding(setting.selection.agent, 'login', 'it has no credentials');
  return { kind: 'ready', version: link.version, login: textAt(status, 'label') };
}
