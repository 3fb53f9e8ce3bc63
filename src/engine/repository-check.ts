import type { Check, Entry, EntryCase } from '../gate/request.ts';
import { RoundfixError } from '../system/errors.ts';
import type { Run } from './run.ts';

type RedEntry = Extract<Entry, { kind: 'red' }>;

/** Runs a check that belongs to no work item on `base`, as it stands. */
export function sampleRepository(run: Run, check: Check, base: string, confirm: EntryCase['confirm']): Promise<Entry> {
  return run.gate.enter({ subject: { item: 'repository', batch: 0, attempt: 0 }, base, check, confirm });
}

/** Refuses a repository check that cannot run. What a red one means is for the workflow to say. */
export async function findRedOnEntry(run: Run, command: string, base: string): Promise<RedEntry | undefined> {
  const entry = await sampleRepository(run, { commands: [command] }, base, 'red');
  if (entry.kind === 'flaky') run.note(`the repository check is flaky: \`${command}\` failed once and then passed`);
  if (entry.kind === 'unrunnable') throw cannotRun(`the repository check \`${command}\``, entry.why);
  return entry.kind === 'red' ? entry : undefined;
}

export function cannotRun(check: string, why: string): RoundfixError {
  return new RoundfixError('preflight', `${check} cannot run: ${why}`, {
    hint: 'Install what it needs, or set defaults.verification or worktree.bootstrap in .roundfixrc.yml.',
  });
}

export function describeRed({ command, timedOut, exitCode, log }: RedEntry): string {
  return `\`${command}\` ${timedOut ? 'timed out' : `exited ${exitCode}`}; diagnostics: ${log}`;
}

export function notGreenOnEntry(entry: RedEntry, hint: string): RoundfixError {
  return new RoundfixError('preflight', `repository not green on entry: ${describeRed(entry)}`, { hint });
}
