import { type ChainCheck, checkChain } from '../../../journal/chain.ts';
import { listJournals } from '../../../journal/inventory.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { everyStateDir, thisStateDir } from '../find-runs.ts';

export interface JournalCheck extends ChainCheck {
  journal: string;
  /** Missing for a journal that is no single Run's. */
  runId?: string;
}

export async function verifyStorage(invocation: Invocation, everywhere: boolean): Promise<JournalCheck[]> {
  const stateDirs = everywhere ? await everyStateDir(invocation) : [await thisStateDir(invocation)];
  return stateDirs.flatMap(listJournals).map((found) => ({ ...found, ...checkChain(found.journal) }));
}
