import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { version } from '../../package.json';
import { type Diffstat, diffstat } from '../git/diffstat.ts';
import { rememberStateDir } from '../journal/known-projects.ts';
import { newRunId, runFiles } from '../journal/run-folder.ts';
import { claimLock, ownRecord } from '../system/lock.ts';
import { startWatchdog } from '../system/watchdog.ts';
import { WorkspacePool } from '../workspace/pool.ts';
import { assertRoomForRun, awaitTurn } from './admission.ts';
import { commitRules } from './commit-rules.ts';
import { endingOf, type RunEnding } from './halt.ts';
import { dropPins } from './integration.ts';
import { KeptWork } from './kept-work.ts';
import { noteLimitsAtStart } from './limit-notes.ts';
import { notify } from './notify.ts';
import { createStateDir } from './project.ts';
import { recoverScope } from './recovery.ts';
import { Rules } from './rules.ts';
import { Run, type RunSetup } from './run.ts';
import { lockSubjects } from './run-locks.ts';

/**
 * A Run's life: takes its locks, recovers what a crash left, lets `work` do the workflow's part, and records how
 * it ended. If `work` throws, that is recorded too, and thrown on.
 */
export async function conductRun<Result extends RunEnding>(
  setup: RunSetup,
  work: (run: Run) => Promise<Result>,
): Promise<Result & { runId: string }> {
  const { project, config, invocation, scope } = setup;
  const waitsTurn = !setup.withoutAgent && invocation.waitsTurn;
  if (!setup.withoutAgent && !waitsTurn) assertRoomForRun(setup);
  const rules = invocation.rules ?? new Rules(project);
  const runId = newRunId();
  createStateDir(project.stateDir);
  const unlock = lockSubjects(project.stateDir, subjectsOf(setup), runId);
  try {
    startWatchdog();
    rememberStateDir(invocation.env, project.stateDir);
    const workspaces = setup.workspaces ?? new WorkspacePool(project.repository, config, invocation);
    const recovered = await recoverScope(project, workspaces, scope);
    const kept = await KeptWork.load(project, scope);
    const files = runFiles(project.stateDir, runId);
    const ownership = claimLock(files.lock, runId);
    const run = new Run(runId, files, setup, rules, workspaces, kept);
    setMaxListeners(0, run.signal);

    const end = async (ending: RunEnding): Promise<void> => {
      await conclude(run, ending);
      // A lock that stays is how the next command knows that there is something to recover.
      if (ownership.kind === 'owned' && run.unsaved.size === 0) ownership.release();
    };
    try {
      announce(run, recovered);
      const admitted = waitsTurn ? awaitTurn(run) : Promise.resolve();
      const result = await admitted
        .then(() => work(run))
        .catch(async (error: unknown) => {
          await end(endingOf(error));
          throw error;
        });
      await end(result);
      return { ...result, runId };
    } finally {
      run.close();
    }
  } finally {
    unlock();
  }
}

/** For a command that finds its work done, and makes no Run: clears what a crash at the very end left behind. */
export async function tidyUp(setup: RunSetup, doneKeys: readonly string[]): Promise<void> {
  const { project, config, invocation, scope } = setup;
  if (!existsSync(project.stateDir)) return;
  const unlock = lockSubjects(project.stateDir, subjectsOf(setup), 'clean-up');
  try {
    await recoverScope(project, new WorkspacePool(project.repository, config, invocation), scope);
    await dropPins(project, scope, (key) => doneKeys.includes(key));
  } finally {
    unlock();
  }
}

function subjectsOf({ scope, branch, locks = [] }: RunSetup): string[] {
  return [scope, ...(branch ? [`branch ${branch}`] : []), ...locks];
}

function announce(run: Run, recovered: string[]): void {
  const { kind, target, scope, branch, project, invocation } = run.setup;
  const [checkout, agent] = [project.repository.root, invocation.choice?.agent];
  run.record({
    type: 'run-started',
    run: run.id,
    roundfix: version,
    kind,
    target,
    checkout,
    branch,
    agent,
    scope,
    owner: ownRecord(run.id),
    command: invocation.command,
  });
  if (run.setup.opening) run.record(run.setup.opening);
  for (const runId of recovered) run.note(`${runId} was cut short; continuing from what it left`);
  if (!run.setup.withoutAgent) noteLimitsAtStart(run);
}

async function conclude(run: Run, { outcome, reason, next, details, renamedTo }: RunEnding): Promise<void> {
  const { kind, target, project, config, invocation } = run.setup;
  const ended = {
    type: 'run-ended',
    outcome,
    reason,
    next,
    details,
    renamedTo,
    changes: await changesOf(run),
  } as const;
  await run.windDown();
  run.record(ended);
  const started = { run: run.id, kind, target, checkout: project.repository.root };
  const told = run.setup.notifyAs ? await run.setup.notifyAs(ended) : ended;
  if (told) await notify(config.notify, { started, ended: told, consoleLog: run.files.console }, invocation);
}

/** It is only a figure for the report, so a failure to get it leaves the Run's ending as it is. */
async function changesOf({ project, settled }: Run): Promise<Diffstat | undefined> {
  const commits = settled.flatMap(({ commit }) => commit ?? []);
  const last = commits.at(-1);
  if (last === undefined) return settled.findLast(({ changes }) => changes)?.changes;
  return diffstat(project.repository, `${commits[0]}^`, last).catch(() => undefined);
}

/** Refuses, before anything is changed, a Run that could not work on `commit` or could not commit. */
export async function preflightLanding(
  { project, config, invocation }: Pick<RunSetup, 'project' | 'config' | 'invocation'>,
  commit: string,
): Promise<void> {
  await commitRules(project.repository);
  await new WorkspacePool(project.repository, config, invocation).preflight(commit);
}
