import { existsSync } from 'node:fs';
import { queueFiles } from './delivery.ts';
import { listLedgers } from './ledger.ts';
import { listRunIds, runFiles } from './run-folder.ts';

/** Every journal under a state folder: each Run's, the Delivery Queue's, and each pull request's ledger. */
export function listJournals(stateDir: string): { journal: string; runId?: string }[] {
  const ofRuns = listRunIds(stateDir).map((runId) => ({ runId, journal: runFiles(stateDir, runId).journal }));
  const shared = [queueFiles(stateDir).journal, ...listLedgers(stateDir)].map((journal) => ({ journal }));
  return [...ofRuns, ...shared].filter(({ journal }) => existsSync(journal));
}
