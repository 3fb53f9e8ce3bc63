import type { Task } from '../../documents/spec.ts';
import type { Contest, Settlement } from '../../engine/work-item.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';

/** What became of one Task. `skipped` is one whose need failed, and `pending` one that the Run never reached. */
export interface TaskReport {
  id: string;
  title: string;
  status: 'completed' | 'failed' | 'skipped' | 'pending';
  label?: string;
  commit?: string;
  /** A code such as `still-red`. */
  reason?: string;
  /** The evidence for the label, or the cause of the failure. */
  why?: string;
  log?: string;
  /** The ref that holds a failed Task's work. */
  keptAt?: string;
  /** Files that the Task says it creates or deletes, and that its commit does not touch. */
  untouched?: string[];
  /** What the gate only lists, such as mutants that survived. */
  notes?: readonly string[];
  bestOf?: Contest;
  /** The agent's own words. */
  said?: string;
}

export function reportOf({ id, title, context }: Task, settlement: Settlement): TaskReport {
  const shared = { bestOf: settlement.contest, said: settlement.said };
  if (settlement.status === 'failed') {
    const { objection, keptAt, commit } = settlement;
    const { reason, why, evidence } = objection;
    return { id, title, status: 'failed', reason, why, log: evidence?.[0]?.log, keptAt, commit, ...shared };
  }
  const { verdict, candidate, commit } = settlement;
  const isTouched = (named: string): boolean => candidate.changes.some(({ path }) => isAtOrUnder(named, path));
  const promised = context.filter(({ kind }) => kind === 'creates' || kind === 'deletes').map(({ path }) => path);
  const untouched = promised.filter((path) => !isTouched(path));
  return {
    id,
    title,
    status: 'completed',
    label: verdict.label,
    why: verdict.why,
    commit,
    ...shared,
    ...(untouched.length > 0 && { untouched }),
    ...(verdict.notes && { notes: verdict.notes }),
  };
}

/** One report for each Task, given those that were settled. */
export function completeReports(tasks: readonly Task[], settled: ReadonlyMap<string, TaskReport>): TaskReport[] {
  const reports = new Map<string, TaskReport>();
  for (const task of tasks) reports.set(task.id, settled.get(task.id) ?? unsettledReport(task, reports));
  return [...reports.values()];
}

function unsettledReport({ id, title, status, needs }: Task, earlier: ReadonlyMap<string, TaskReport>): TaskReport {
  if (status === 'completed') return { id, title, status };
  const blocker = needs
    .map((need) => earlier.get(need))
    .find((need) => need?.status === 'failed' || need?.status === 'skipped');
  if (!blocker) return { id, title, status: 'pending' };
  const why = `needs ${blocker.id}, which ${blocker.status === 'failed' ? 'failed' : 'was skipped'}`;
  return { id, title, status: 'skipped', reason: 'need-failed', why };
}
