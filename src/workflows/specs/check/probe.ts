import type { Config } from '../../../config/schema.ts';
import type { Task } from '../../../documents/spec.ts';
import { openProject } from '../../../engine/project.ts';
import type { BaselineResult } from '../../../gate/request.ts';
import { syntaxError } from '../../../gate/runnable.ts';
import { withScratchGate } from '../../../gate/scratch-gate.ts';
import { resolveCommit } from '../../../git/commits.ts';
import { treeOf } from '../../../git/trees.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { oneLine } from '../../../system/text.ts';
import { WorkspacePool } from '../../../workspace/pool.ts';

interface ProbedCommand {
  task: string;
  command: string;
  /** An `honest` command fails before the work, and a `vacuous` one passes already. */
  verdict: 'honest' | 'vacuous' | 'unknown' | 'malformed';
  cause?: string;
}

export interface Probe {
  executed: boolean;
  tree?: string;
  commands: ProbedCommand[];
}

/** Runs each command alone, in a workspace at HEAD, to learn whether it could tell done from not done. */
export async function probeCommands(invocation: Invocation, config: Config, tasks: readonly Task[]): Promise<Probe> {
  const { repository } = await openProject(invocation);
  const { objects } = repository;
  const base = await resolveCommit(objects, 'HEAD');
  if (!base) {
    throw new RoundfixError('preflight', 'there is no commit to run the commands on', {
      hint: 'Make a first commit, or leave out --run-verification.',
    });
  }
  const workspaces = new WorkspacePool(repository, config, invocation);
  await workspaces.preflight(base);
  const commands: ProbedCommand[] = [];
  return withScratchGate({ repository, config, workspaces, invocation }, async (gate) => {
    for (const { id, verification, text } of tasks) {
      for (const command of verification) {
        invocation.note(`running ${id}: ${oneLine(command, 100)}`);
        const subject = { item: id, batch: commands.length + 1, attempt: 0 };
        const cause = await syntaxError(command);
        const describes = verification.reduce((rest, written) => rest.replaceAll(written, ' '), text);
        const entry = cause
          ? undefined
          : await gate.enter({ subject, base, check: { commands: [command] }, describes, confirm: 'red' });
        commands.push({ task: id, command, ...(entry ? verdictOf(entry) : { verdict: 'malformed', cause }) });
      }
    }
    return { executed: true, tree: await treeOf(objects, base), commands };
  });
}

function verdictOf(entry: BaselineResult): Pick<ProbedCommand, 'verdict' | 'cause'> {
  switch (entry.kind) {
    case 'green':
      return { verdict: 'vacuous', cause: 'it exits 0 before the work' };
    case 'red':
      return entry.timedOut ? { verdict: 'unknown', cause: 'it timed out' } : { verdict: 'honest' };
    case 'flaky':
      return { verdict: 'unknown', cause: 'it failed once and passed once' };
    case 'unrunnable':
      return { verdict: 'unknown', cause: entry.why };
  }
}
