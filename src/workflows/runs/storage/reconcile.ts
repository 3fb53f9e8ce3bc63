import { runBranch } from '../../../engine/kept-work.ts';
import type { Project } from '../../../engine/project.ts';
import { lockSubjects } from '../../../engine/run-locks.ts';
import { fastForward } from '../../../git/fast-forward.ts';
import { deleteRefs } from '../../../git/refs.ts';
import type { JournalEvent } from '../../../journal/events.ts';
import { awaitsRecovery } from '../../../journal/liveness.ts';
import { runFiles } from '../../../journal/run-folder.ts';
import { JournalWriter } from '../../../journal/writer.ts';
import { RoundfixError, toRoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { claimLock, releaseLock } from '../../../system/lock.ts';
import { oneLine } from '../../../system/text.ts';
import { ownToken } from '../../../system/watchdog.ts';
import { abandonWork } from '../../../workspace/storage.ts';
import { recover } from '../recover.ts';
import { planReconcile, type ReconcilePlan, type Step } from './reconcile-plan.ts';

export interface Reconciled extends Step {
  applied: boolean;
  /** What went wrong while it was being applied. */
  failure?: string;
}

export interface Reconciliation extends ReconcilePlan {
  isPreview: boolean;
  /** The Run that was named, if one was. */
  named?: string;
  steps: Reconciled[];
}

export async function reconcile(
  invocation: Invocation,
  request: Pick<Reconciliation, 'mode' | 'isPreview' | 'named'>,
): Promise<Reconciliation> {
  const { mode, isPreview, named } = request;
  const plan = await planReconcile(invocation, mode, named);
  const steps: Reconciled[] = [];
  for (const step of plan.steps) {
    const isIdle = step.action === 'none' || step.action === 'preserve';
    const hasWork = !isPreview && (!isIdle || awaitsRecovery(runFiles(plan.project.stateDir, step.runId)));
    steps.push(hasWork ? await applyStep(invocation, plan, step) : { ...step, applied: false });
  }
  return { ...plan, ...request, steps };
}

/** With the Run's subject locked, it looks again: a later Run may have begun to build on what was left. */
async function applyStep(invocation: Invocation, { project, mode }: ReconcilePlan, planned: Step): Promise<Reconciled> {
  const { runId, run, residue } = planned;
  const scopes = [run?.started, ...(residue?.pins ?? [])].flatMap((work) => work?.scope ?? []);
  let unlock: (() => void) | undefined;
  try {
    unlock = lockSubjects(project.stateDir, scopes, 'reconcile');
    if (run && (residue?.unsaved.length || awaitsRecovery(runFiles(project.stateDir, runId))))
      await recover(run, invocation);
    const [step = planned] = (await planReconcile({ ...invocation, note() {} }, mode, runId)).steps;
    if (step.action === 'none' || step.action === 'preserve') return { ...step, applied: false };
    await (step.action === 'carry-forward' ? carryForward(project, step) : release(project, step));
    return { ...step, applied: true };
  } catch (thrown) {
    const error = toRoundfixError(thrown);
    const problem = unlock ? { failure: error.located } : { refusal: error.located };
    return { ...planned, action: 'preserve', applied: false, ...problem };
  } finally {
    unlock?.();
  }
}

async function release(project: Project, step: Step): Promise<void> {
  const { runId, run, action, classification, residue: { head, pins = [], unsaved = [] } = {} } = step;
  const refs = new Map(pins.map(({ ref, snapshot }) => [ref, snapshot]));
  if (head) refs.set(`refs/heads/${runBranch(runId)}`, head);
  // Until git prunes them, these ids bring discarded work back.
  const names = [...[...refs].map(([ref, id]) => `${ref} at ${id}`), ...unsaved.map(({ folder }) => folder)];
  const events: JournalEvent[] = [{ type: 'note', text: `reconcile: ${action} ${names.join(', ')}` }];
  if (classification === 'safe' && run?.ended?.outcome === 'IntegrationPending') events.push(clean(step));
  amend(step, events);
  await deleteRefs(project.repository, refs.keys());
  for (const folder of unsaved) abandonWork(folder);
}

async function carryForward({ repository }: Project, step: Step): Promise<void> {
  const [branch = '', commit = ''] = [step.target?.branch, step.residue?.head];
  const moved = await fastForward(repository, branch, commit);
  if (moved.kind === 'refused') throw new RoundfixError('failed', oneLine(moved.message));
  const isPending = step.run?.ended?.outcome === 'IntegrationPending';
  amend(step, [{ type: 'integrated', branch, commit }, ...(isPending ? [clean(step)] : [])]);
}

function clean({ run, target }: Step): JournalEvent {
  const reason = `reconcile found its commits on ${target?.branch}`;
  return { type: 'run-ended', outcome: 'Clean', reason, endedAt: run?.ended?.time };
}

/** Adds to a finished Run's journal, as its one writer. */
function amend({ run }: Step, events: readonly JournalEvent[]): void {
  if (!run) return;
  const files = runFiles(run.stateDir, run.id);
  const claim = claimLock(files.lock, run.id);
  if (claim.kind === 'busy' && claim.owner.token !== ownToken)
    throw new RoundfixError('failed', `pid ${claim.owner.pid} still holds Run ${run.id}`);
  const journal = new JournalWriter(files.journal);
  try {
    for (const event of events) journal.append(event);
  } finally {
    journal.close();
    releaseLock(files.lock);
  }
}
