import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { listFolder } from '../system/files.ts';

/** Where one Run keeps its files. */
export interface RunFiles {
  folder: string;
  journal: string;
  /** The agents' raw output. */
  payloads: string;
  console: string;
  /** While this file exists, the Run starts no new work. */
  stopRequest: string;
  /** While this file exists, the Run waits for room under `runs.max_active`, and takes up none. */
  waiting: string;
  /** Held by the Run's owner for as long as it lives. */
  lock: string;
}

/** `join` is avoided: over a thousand Runs it costs as much as reading them. */
export function runFiles(stateDir: string, runId: string): RunFiles {
  const folder = `${stateDir}/runs/${runId}`;
  return {
    folder,
    journal: `${folder}/journal.jsonl`,
    payloads: `${folder}/agent.jsonl`,
    console: `${folder}/console.log`,
    stopRequest: `${folder}/stop`,
    waiting: `${folder}/waiting`,
    lock: `${stateDir}/locks/${runId}`,
  };
}

/** The suffix leads with the millisecond, so that ids sort in the order that their Runs began. */
export function newRunId(now = new Date()): string {
  const second = now.toISOString().replace(/[-:]|\.\d+/g, '');
  const millisecond = now.getUTCMilliseconds().toString(16).padStart(3, '0');
  return `run_${second}_${millisecond}${randomBytes(7).toString('hex').slice(1)}`;
}

export function isRunId(name: string): boolean {
  return /^run_\d{8}T\d{6}Z_[0-9a-f]{16}$/.test(name);
}

/** Oldest first. */
export function listRunIds(stateDir: string): string[] {
  return listFolder(join(stateDir, 'runs')).filter(isRunId);
}
