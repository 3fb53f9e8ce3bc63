import { type ClientContext, type InitializeResponse, RequestError } from '@agentclientprotocol/sdk';
import { BUILT_IN_AGENTS } from '../catalog.ts';
import { listAt, textAt } from '../fields.ts';
import type { Setting } from '../setting.ts';

export const AUTH_REQUIRED = -32000;

/**
 * Makes a request and, if the agent wants a login for it, has it take the API key in its environment and asks again.
 * That is never done unasked: an agent stores the key in place of its login, and would bill it from then on.
 */
export async function withApiKey<Reply>(
  agent: ClientContext,
  greeting: InitializeResponse,
  setting: Setting,
  request: () => Promise<Reply>,
): Promise<Reply> {
  try {
    return await request();
  } catch (error) {
    const methodId = error instanceof RequestError && error.code === AUTH_REQUIRED && keyMethod(greeting, setting);
    if (!methodId) throw error;
    await agent.request('authenticate', { methodId });
    return request();
  }
}

/** The advertised way to log in that needs only a key which is set. The others open a browser, and wait for a person. */
function keyMethod(greeting: InitializeResponse, { selection, env }: Setting): string | undefined {
  const known = BUILT_IN_AGENTS.get(selection.agent)?.apiKey;
  const variablesOf = (method: unknown): readonly string[] => {
    const id = textAt(method, 'id') ?? '';
    if (id === known?.method) return known.variables;
    const named = JSON.stringify(method).match(/\b[A-Z][A-Z\d_]*_(?:KEY|TOKEN)\b/g);
    return named ?? (/api.?key/i.test(id) ? Object.keys(env).filter((name) => name.endsWith('_API_KEY')) : []);
  };
  const usable = listAt(greeting, 'authMethods').find((method) => variablesOf(method).some((name) => env[name]));
  return textAt(usable, 'id');
}
