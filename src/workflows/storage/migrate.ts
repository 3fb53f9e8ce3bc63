import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { homeFolder } from '../../config/load.ts';
import { findProject } from '../../engine/project.ts';
import { JOURNAL_VERSION } from '../../journal/line.ts';
import type { Invocation } from '../../system/invocation.ts';
import { surveyRuns } from '../runs/find-runs.ts';

export interface Migration {
  path: string;
  journals: number;
  version: number;
}

/** There has been one journal format, so no journal is ever behind. One that is ahead, or unreadable, throws. */
export async function planMigration(invocation: Invocation): Promise<Migration> {
  const stateDir = (await findProject(invocation))?.stateDir ?? join(invocation.cwd, '.roundfix');
  const { runs, unreadable } = surveyRuns([stateDir]);
  if (unreadable[0]) throw unreadable[0].error;
  const database = join(homeFolder(invocation.env), '.roundfix', 'roundfix.db');
  if (existsSync(database)) invocation.note(`note: ${database} is the Go program's; it is neither read nor changed`);
  return { path: join(stateDir, 'runs'), journals: runs.length, version: JOURNAL_VERSION };
}
