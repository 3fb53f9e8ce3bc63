import type { JournalRecord } from '../../journal/events.ts';
import { replayRun } from '../../journal/follow.ts';
import { type RunFiles, runFiles } from '../../journal/run-folder.ts';
import type { Invocation } from '../../system/invocation.ts';
import { findRun } from './find-runs.ts';

export interface Replay {
  id: string;
  files: RunFiles;
  pages: AsyncIterable<JournalRecord[]>;
}

export async function replay(invocation: Invocation, name: string, follow: boolean): Promise<Replay> {
  const { id, stateDir } = await findRun(invocation, name);
  const files = runFiles(stateDir, id);
  return { id, files, pages: replayRun(files, follow, invocation) };
}
