import type { RunEnded } from '../journal/events.ts';
import { awaitsRecovery, listLockedRuns, OWNER_DIED } from '../journal/liveness.ts';
import { readJournal } from '../journal/reader.ts';
import { listRunIds, runFiles } from '../journal/run-folder.ts';
import { type RunState, readRunState } from '../journal/run-state.ts';
import { readRunSummary } from '../journal/run-summary.ts';
import { JournalWriter } from '../journal/writer.ts';
import { claimLock, isAlive } from '../system/lock.ts';
import { reap } from '../system/reap.ts';
import { WorkspaceLost } from '../workspace/intact.ts';
import type { Workspaces } from '../workspace/workspace.ts';
import { pinTree } from './kept-work.ts';
import type { Project } from './project.ts';

/** Closes the Runs of one scope whose owners died, so that their work can be continued. Returns their ids. */
export async function recoverScope(project: Project, workspaces: Workspaces, scope: string): Promise<string[]> {
  const recovered: string[] = [];
  for (const runId of listDeadRuns(project.stateDir)) {
    const [first] = readJournal(runFiles(project.stateDir, runId).journal);
    const isOurs = first?.type === 'run-started' && first.scope === scope;
    if (isOurs && (await recoverRun(project, workspaces, runId))) recovered.push(runId);
  }
  return recovered;
}

/** A lock marks each. People delete locks after a crash, so the newest Run is looked at without one too. */
function listDeadRuns(stateDir: string): string[] {
  const marked = listLockedRuns(stateDir).filter((id) => awaitsRecovery(runFiles(stateDir, id)));
  const unmarked = listRunIds(stateDir)
    .slice(-1)
    .filter((id) => !marked.includes(id) && diedUnclosed(stateDir, id));
  return [...marked, ...unmarked];
}

function diedUnclosed(stateDir: string, runId: string): boolean {
  try {
    const run = readRunSummary(stateDir, runId);
    return run?.isUnclosed === true && !isAlive(run.started.owner);
  } catch {
    // A journal that cannot be read is no reason to refuse work that does not need it.
    return false;
  }
}

/** Ends what a dead owner left running, pins the edits in its workspaces, and ends its journal. False if it lives. */
export async function recoverRun(
  project: Project,
  workspaces: Workspaces,
  runId: string,
  ending = OWNER_DIED,
): Promise<boolean> {
  const rescue = (state: RunState, journal: JournalWriter): Promise<void> =>
    rescueWork(project, workspaces, state, journal);
  const release = await endDeadRun(project.stateDir, runId, ending, rescue);
  release?.();
  return release !== undefined;
}

/**
 * Takes a dead Run's lock, ends its processes and its journal, and returns the function that releases the lock.
 * Unreleased, as after an error, the lock dies with us, and tells the next command that there is work to save.
 */
export async function endDeadRun(
  stateDir: string,
  runId: string,
  ending: RunEnded,
  rescue?: (state: RunState, journal: JournalWriter) => Promise<void>,
): Promise<(() => void) | undefined> {
  const files = runFiles(stateDir, runId);
  const claim = claimLock(files.lock, runId);
  if (claim.kind === 'busy') return undefined;
  const state = readRunState(stateDir, runId);
  if (!state.started) return claim.release;
  await reap({ tag: `${state.started.owner.token}.` }, 0);
  const journal = new JournalWriter(files.journal);
  try {
    await rescue?.(state, journal);
    if (!state.ended) journal.append({ ...ending, endedAt: state.updated });
  } finally {
    journal.close();
  }
  return claim.release;
}

async function rescueWork(
  project: Project,
  workspaces: Workspaces,
  state: RunState,
  journal: JournalWriter,
): Promise<void> {
  if (!state.started) return;
  const { run, scope, checkout } = state.started;
  const lastTurns = [...state.items].flatMap(([item, { turns }]) => turns.slice(-1).map((turn) => ({ item, ...turn })));
  // Newest first: where items used one workspace in turn, what it holds is the last one's.
  lastTurns.sort((a, b) => b.started.seq - a.started.seq);
  for (const { item, started, pinned } of lastTurns) {
    const workspace = await workspaces.rescue(started.workspace, run, checkout);
    if (!workspace) continue;
    const tree = pinned ? undefined : await workspace.snapshot().catch(unlessLost);
    if (tree) journal.append(await pinTree(project.repository, { scope, item, run, base: started.base, tree }));
    workspace.setUnsaved(undefined);
    workspace.release();
  }
}

function unlessLost(error: unknown): undefined {
  if (!(error instanceof WorkspaceLost)) throw error;
}
