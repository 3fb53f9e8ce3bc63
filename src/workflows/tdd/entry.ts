import type { Run } from '../../engine/run.ts';
import { readLog } from '../../gate/check-log.ts';
import { kindOf } from '../../gate/tamper/file-kinds.ts';
import { diffTrees } from '../../git/trees.ts';
import { RoundfixError } from '../../system/errors.ts';
import { stripControls } from '../../system/text.ts';

const NOTHING_TO_RUN = /\bno tests?\b|\b(?:could not|cannot) find\b|\bnot found\b|\bno such file\b/i;

/** Refuses a repository in which a red turn would prove nothing, because the check is red already. */
export async function requireGreen(run: Run, command: string, base: string): Promise<void> {
  const subject = { item: 'repository', batch: 0, attempt: 0 };
  const entry = await run.gate.enter({ subject, base, check: { commands: [command] }, confirm: 'red' });
  if (entry.kind === 'flaky') run.note(`the repository check is flaky: \`${command}\` failed once and then passed`);
  if (entry.kind === 'unrunnable') {
    throw new RoundfixError('preflight', `the repository check \`${command}\` cannot run: ${entry.why}`, {
      hint: 'Install what it needs, or set defaults.verification or worktree.bootstrap in .roundfixrc.yml.',
    });
  }
  if (entry.kind !== 'red') return;
  // Most runners fail when they find nothing to run, which is where a new project begins.
  const output = stripControls(readLog(entry.log, 64 * 1024).text);
  if (NOTHING_TO_RUN.test(output) && !(await hasTests(run, base))) {
    return run.note(`\`${command}\` fails, since there is no test yet`);
  }
  const failure = entry.timedOut ? 'timed out' : `exited ${entry.exitCode}`;
  throw new RoundfixError(
    'preflight',
    `repository not green on entry: \`${command}\` ${failure}; diagnostics: ${entry.log}`,
    {
      hint: 'Mend it first, perhaps with `roundfix repair`.',
    },
  );
}

async function hasTests({ project }: Run, commit: string): Promise<boolean> {
  const files = await diffTrees(project.repository.objects, undefined, commit);
  return files.some(({ path }) => kindOf(path) === 'test' && !path.endsWith('__init__.py'));
}
