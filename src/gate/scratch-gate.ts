import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Repository } from '../git/repository.ts';
import type { Invocation } from '../system/invocation.ts';
import type { Workspaces } from '../workspace/workspace.ts';
import { Gate } from './gate.ts';
import type { GateSetting } from './sampler.ts';

/** What it takes to run a check outside any Run. */
export interface CheckSite extends Pick<GateSetting, 'extra'> {
  repository: Repository;
  config: Config;
  workspaces: Workspaces;
  invocation: Pick<Invocation, 'signal' | 'note'>;
}

/** Lends `use` a gate that records nothing, and whose logs last only as long as it does. */
export async function withScratchGate<T>(site: CheckSite, use: (gate: Gate) => Promise<T>): Promise<T> {
  const { objects, root } = site.repository;
  const { signal, note } = site.invocation;
  const runFolder = mkdtempSync(join(tmpdir(), 'roundfix-check-'));
  const gate = new Gate({ ...site, objects, root, runFolder, signal, note: (text) => note(text), onEvent() {} });
  try {
    return await use(gate);
  } finally {
    await gate.close();
    rmSync(runFolder, { recursive: true, force: true });
  }
}
