import { resolve } from 'node:path';
import { attempt } from '../../../engine/attempt.ts';
import { type BranchEnding, workOnBranch } from '../../../engine/branch.ts';
import type { Run } from '../../../engine/run.ts';
import { restorePaths } from '../../../git/checkout/paths.ts';
import { readJournal } from '../../../journal/reader.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { keptWorkIsStale } from '../qa-gate.ts';
import { specBranch } from '../spec-branch.ts';
import { type SpecJob, specJob } from '../spec-job.ts';
import { taskItem } from '../task-item.ts';
import { reportOf, type TaskReport } from '../task-report.ts';
import { tasksLandedSince } from '../work-tasks.ts';
import { assertSettleable, type FailedTask, isMarkedFailed, refuseOutdated } from './failed-task.ts';
import { checkoutSurface, keptSurface, type Surface } from './surface.ts';

interface CheckResult {
  command: string;
  passed: boolean;
  log?: string;
}

interface SettleReport {
  task: TaskReport;
  checks: CheckResult[];
  /** What the commit changes. */
  paths: string[];
}

export interface SettleResult extends SettleReport, BranchEnding {
  surface: string;
}

/** Judges a failed Task's work as it stands, by the rules that an agent's is judged by, and lands it if it passes. */
export async function settle(failed: FailedTask, fromCheckout: boolean): Promise<SettleResult & { runId: string }> {
  assertSettleable(failed);
  const surface = await findSurface(failed, fromCheckout);
  const { setup, plan, task, folder } = failed;
  setup.invocation.note(`Settle surface: ${surface.place}`);
  const settled = new Map<string, TaskReport>();
  const report: SettleReport = { task: { id: task.id, title: task.title, status: 'pending' }, checks: [], paths: [] };
  const request = { ...specBranch(setup, plan, settled), startsAnew: true };
  const { error, ...result } = await workOnBranch(request, report, async (run, check) => {
    Object.assign(report, await judge(specJob(run, plan, check), failed, surface));
    settled.set(task.id, report.task);
    if (report.task.status === 'completed') return { outcome: 'Clean' };
    const mend = `Mend it in the folder that \`${folder.command} --open\` prints, then settle it again.`;
    const next = surface.kind === 'kept' ? `${mend} If you mended it in your checkout, add --checkout.` : mend;
    return { outcome: 'Unresolved', reason: `${task.id} failed`, next };
  });
  if (error) throw error;
  if (report.task.status === 'completed') await closeIfSpent(folder, surface);
  return { surface: surface.place, ...result };
}

/** Unasked, the checkout is taken only where a Task failed and left nothing else to settle. */
async function findSurface(failed: FailedTask, fromCheckout: boolean): Promise<Surface> {
  const { plan, task, kept, folder } = failed;
  const edited = fromCheckout ? undefined : await folder.edits();
  if (edited) return { kind: 'folder', place: edited.folder, proposal: edited };
  if (kept && !fromCheckout) {
    await refuseOutdated(failed, kept);
    return keptSurface(kept);
  }
  const surface = fromCheckout || (await isMarkedFailed(failed)) ? await checkoutSurface(plan) : undefined;
  if (surface) return surface;
  const why = fromCheckout ? 'the checkout has no uncommitted edits' : `Task "${task.id}" has no kept work`;
  throw new RoundfixError('preflight', `${why} to settle`, {
    hint: `Give it to an agent with \`roundfix implement\`, or do it yourself in the folder that \`${folder.command} --open\` prints.`,
  });
}

async function judge(job: SpecJob, { task, kept }: FailedTask, surface: Surface): Promise<SettleReport> {
  const { run } = job;
  const { proposal } = surface;
  if (task.type === 'qa' && surface.kind === 'kept' && (await keptWorkIsStale(job, task))) {
    const hint = 'Run QA again with `roundfix implement`.';
    throw new RoundfixError('preflight', 'the kept QA Report is of code that has changed since', { hint });
  }
  const unseen = await tasksLandedSince(job, (kept?.proposal ?? proposal).base);
  const settlement = await attempt(run, taskItem(job, task, unseen), { proposal });
  const paths = settlement.status === 'completed' ? settlement.candidate.changes.map(({ path }) => path) : [];
  if (surface.kind === 'checkout') {
    // Git will fast-forward over an edited file only once the index agrees with what is coming.
    const edited = paths.filter((path) => path !== task.path);
    await restorePaths(run.project.repository, run.landing.tip, edited, 'staged');
  }
  return { task: reportOf(task, settlement), checks: checksOf(run), paths };
}

/** Edits that were not judged, because they came later or another surface was asked for, stay where they are. */
async function closeIfSpent(folder: FailedTask['folder'], { proposal }: Surface): Promise<void> {
  const edited = await folder.edits();
  if (!edited || edited.tree === proposal.tree) await folder.close();
}

/** The last result of each command on the judged tree. */
function checksOf({ files }: Run): CheckResult[] {
  const results = new Map<string, CheckResult>();
  for (const record of readJournal(files.journal)) {
    if (record.type !== 'check' || record.corner !== 'after' || record.command === undefined) continue;
    const { command, phase, log } = record;
    results.set(command, { command, passed: phase === 'command-passed', log: log && resolve(files.folder, log) });
  }
  return [...results.values()];
}
