import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listRunIds, runFiles } from '../../../journal/run-folder.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { sizeOf } from '../../../workspace/storage.ts';
import { surveyRuns } from '../find-runs.ts';
import { planGc } from './gc-plan.ts';
import { everySite, type Site } from './sites.ts';

export interface RepositoryStorage {
  repository: string;
  stateDir: string;
  /** How many Runs are in each state. */
  states: Record<string, number>;
  bytes: {
    journals: number;
    payloads: number;
    logs: number;
    /** Review Issues, held patches and the like. */
    other: number;
    workspaces: number;
    /** What `gc` would free now. */
    reclaimable: number;
  };
}

export async function reportStorage(invocation: Invocation): Promise<RepositoryStorage[]> {
  const reports: RepositoryStorage[] = [];
  for (const site of await everySite(invocation)) reports.push(await measure(site, invocation));
  return reports.filter(({ repository, bytes }) => existsSync(repository) || bytes.reclaimable > 0);
}

async function measure(site: Site, invocation: Invocation): Promise<RepositoryStorage> {
  const { stateDir } = site;
  const { repository, removals, pool } = await planGc(site, invocation);
  const { runs, unreadable } = surveyRuns([stateDir]);
  const states: Record<string, number> = {};
  for (const state of [...runs.map(({ ended }) => ended?.outcome ?? 'Active'), ...unreadable.map(() => 'unreadable')]) {
    states[state] = (states[state] ?? 0) + 1;
  }
  const total = (sizes: number[]): number => sizes.reduce((sum, size) => sum + size, 0);
  const files = listRunIds(stateDir).map((id) => runFiles(stateDir, id));
  const journals = total(files.map(({ journal }) => sizeOf(journal)));
  const payloads = total(files.map((run) => sizeOf(run.payloads)));
  const inRuns = sizeOf(join(stateDir, 'runs'));
  const bytes = {
    journals,
    payloads,
    logs: inRuns - journals - payloads,
    other: sizeOf(stateDir) - inRuns,
    workspaces: sizeOf(pool),
    reclaimable: total(removals.map((removal) => removal.bytes)),
  };
  return { repository, stateDir, states, bytes };
}
