import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { homeFolder } from '../../../config/load.ts';
import { listJournals } from '../../../journal/inventory.ts';
import { decodeLine, JOURNAL_VERSION } from '../../../journal/line.ts';
import { readLines } from '../../../journal/reader.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { findStateDir } from '../find-runs.ts';

export interface Migration {
  path: string;
  journals: number;
  version: number;
}

/** There has been one journal format, so no journal is ever behind. One that is ahead, or unreadable, throws. */
export async function planMigration(invocation: Invocation): Promise<Migration> {
  const stateDir = (await findStateDir(invocation)) ?? join(invocation.cwd, '.roundfix');
  const journals = listJournals(stateDir);
  for (const { journal } of journals) assertReadable(journal);
  const database = join(homeFolder(invocation.env), '.roundfix', 'roundfix.db');
  if (existsSync(database)) invocation.note(`note: ${database} is the Go program's; it is neither read nor changed`);
  return { path: join(stateDir, 'runs'), journals: journals.length, version: JOURNAL_VERSION };
}

function assertReadable(file: string): void {
  let line = 0;
  for (const { text } of readLines(file)) {
    line++;
    if (decodeLine(text, file)) continue;
    throw new RoundfixError('failed', 'this line is no record', { file, line, hint: 'Run `roundfix storage verify`.' });
  }
}
