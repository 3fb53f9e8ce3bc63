import { onTestFinished } from 'vitest';
import { openSession } from '../../src/agents/open-session.ts';
import { loadConfig } from '../../src/config/load.ts';

/** A session in the scratch project, as the engine opens one. It is closed when the test ends. */
export async function sessionIn(scratch, selection, options = {}) {
  const seen = { activity: [], payloads: [] };
  const session = await openSession(selection, loadConfig(scratch.dir, { env: scratch.env, note() {} }), {
    cwd: scratch.dir,
    env: scratch.env,
    confine: (command) => command,
    idleTimeoutMs: 120_000,
    toolTimeoutMs: 120_000,
    fullAccess: false,
    onActivity: (line) => seen.activity.push(line),
    onPayload: (_source, text) => seen.payloads.push(text),
    ...options,
  });
  onTestFinished(() => session.close());
  const ask = (prompt, turn = {}) => session.turn({ prompt, env: {}, signal: new AbortController().signal, ...turn });
  return { session, ask, ...seen };
}

export const SCRIPTED_ACP = `#!/bin/sh\nexec node '${import.meta.dirname}/scripted-acp.mjs'\n`;
