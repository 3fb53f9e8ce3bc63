import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../system/process.ts';
import { BUILT_IN_AGENTS } from './catalog.ts';
import type { Launch } from './launch.ts';
import type { Probe, Selection } from './session.ts';
import type { Setting } from './setting.ts';

interface ProbeOptions {
  env: Environment;
  signal: AbortSignal;
  /** Where a declared agent's command makes sense. */
  checkout: string;
}

const PATIENCE_MS = 90_000;

/** Starts an agent, proves the selection against what it advertises, and ends it. Sends no prompt, so costs nothing. */
export async function probeAgent(selection: Selection, launch: Launch, options: ProbeOptions): Promise<Probe> {
  const { env, signal, checkout } = options;
  // OpenCode writes into the repository that it is started in, and Claude runs that repository's hooks.
  const throwaway = BUILT_IN_AGENTS.has(selection.agent) ? mkdtempSync(join(tmpdir(), 'roundfix-probe-')) : undefined;
  const setting: Setting = {
    selection,
    launch,
    env,
    cwd: throwaway ?? checkout,
    confine: (command) => command,
    idleTimeoutMs: PATIENCE_MS,
    toolTimeoutMs: PATIENCE_MS,
    fullAccess: false,
    onActivity: () => {},
    onPayload: () => {},
  };
  try {
    const { probe } = launch.protocol === 'acp' ? await import('./acp/probe.ts') : await import('./headless/probe.ts');
    const found = await probe(setting, signal);
    signal.throwIfAborted();
    return found;
  } finally {
    if (throwaway) rmSync(throwaway, { recursive: true, force: true });
  }
}
