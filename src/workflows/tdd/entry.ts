import { findRedOnEntry, notGreenOnEntry } from '../../engine/repository-check.ts';
import type { Run } from '../../engine/run.ts';
import { readLog } from '../../gate/check-log.ts';
import { diffTrees } from '../../git/trees.ts';
import { stripControls } from '../../system/text.ts';
import { kindOf } from '../../toolchains/file-kinds.ts';

const NOTHING_TO_RUN = /\bno tests?\b|\b(?:could not|cannot) find\b|\bnot found\b|\bno such file\b/i;

/** Refuses a repository in which a red turn would prove nothing, because the check is red already. */
export async function requireGreen(run: Run, command: string, base: string): Promise<void> {
  const entry = await findRedOnEntry(run, command, base);
  if (!entry) return;
  // Most runners fail when they find nothing to run, which is where a new project begins.
  const output = stripControls(readLog(entry.log, 64 * 1024).text);
  if (NOTHING_TO_RUN.test(output) && !(await hasTests(run, base))) {
    return run.note(`\`${command}\` fails, since there is no test yet`);
  }
  throw notGreenOnEntry(entry, 'Mend it first, perhaps with `roundfix repair`.');
}

async function hasTests({ project }: Run, commit: string): Promise<boolean> {
  const files = await diffTrees(project.repository.objects, undefined, commit);
  return files.some(({ path }) => kindOf(path) === 'test' && !path.endsWith('__init__.py'));
}
