import { openProject } from '../../engine/project.ts';
import { type ChainCheck, checkChain } from '../../journal/chain.ts';
import { listRunIds, runFiles } from '../../journal/run-folder.ts';
import type { Invocation } from '../../system/invocation.ts';
import { everyStateDir } from '../runs/find-runs.ts';

export interface JournalCheck extends ChainCheck {
  runId: string;
  journal: string;
}

export async function verifyStorage(invocation: Invocation, everywhere: boolean): Promise<JournalCheck[]> {
  const stateDirs = everywhere ? await everyStateDir(invocation) : [(await openProject(invocation)).stateDir];
  return stateDirs.flatMap((stateDir) =>
    listRunIds(stateDir).map((runId) => {
      const { journal } = runFiles(stateDir, runId);
      return { runId, journal, ...checkChain(journal) };
    }),
  );
}
