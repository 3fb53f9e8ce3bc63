import { existsSync } from 'node:fs';
import { openProject } from '../../engine/project.ts';
import { type ChainCheck, checkChain } from '../../journal/chain.ts';
import { queueFiles } from '../../journal/delivery.ts';
import { listRunIds, runFiles } from '../../journal/run-folder.ts';
import type { Invocation } from '../../system/invocation.ts';
import { everyStateDir } from '../runs/find-runs.ts';

export interface JournalCheck extends ChainCheck {
  runId: string;
  journal: string;
}

export async function verifyStorage(invocation: Invocation, everywhere: boolean): Promise<JournalCheck[]> {
  const stateDirs = everywhere ? await everyStateDir(invocation) : [(await openProject(invocation)).stateDir];
  return stateDirs.flatMap(journalsIn).map((found) => ({ ...found, ...checkChain(found.journal) }));
}

function journalsIn(stateDir: string): Pick<JournalCheck, 'runId' | 'journal'>[] {
  const runs = listRunIds(stateDir).map((runId) => ({ runId, journal: runFiles(stateDir, runId).journal }));
  const { journal } = queueFiles(stateDir);
  return existsSync(journal) ? [...runs, { runId: 'deliver', journal }] : runs;
}
