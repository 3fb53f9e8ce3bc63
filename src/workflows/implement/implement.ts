import { type BranchEnding, onBranch, workOnBranch } from '../../engine/branch.ts';
import type { Spend } from '../../engine/budget.ts';
import { tidyUp } from '../../engine/conduct-run.ts';
import type { RunEnding } from '../../engine/halt.ts';
import type { Run, RunInvocation, RunSetup } from '../../engine/run.ts';
import { assertWindowOpen } from '../../engine/run-window.ts';
import { someOf } from '../../system/text.ts';
import { refusePlaceholders } from '../specs/runnable.ts';
import { nextCommand } from './next-command.ts';
import { type ImplementPlan, isUnfinished, staffPlan } from './plan.ts';
import { pushBranch, specBranch } from './spec-branch.ts';
import { refuseUncommittedCompletion } from './spec-edits.ts';
import { runSetupFor, type SpecJob, specJob } from './spec-job.ts';
import { completeReports, type TaskReport } from './task-report.ts';
import { unseenWork } from './uncommitted-work.ts';
import { WAITS_FOR_PERSON, workTasks } from './work-tasks.ts';

interface ImplementReport {
  spec: string;
  branch: string;
  tasks: TaskReport[];
  /** Where the QA Task ran: its report's verdict, or `missing` or `unreadable`. */
  qa?: { verdict: string; report?: string };
  spend?: Spend;
  pushed?: string;
  /** The bundles of an import that did not land. */
  refused?: { file: string; why: string }[];
}

export interface ImplementResult extends ImplementReport, BranchEnding {
  /** Missing where there was nothing to do. */
  runId?: string;
}

export async function implement(plan: ImplementPlan, invocation: RunInvocation): Promise<ImplementResult> {
  if (!plan.tasks.some(isUnfinished)) {
    await refuseUncommittedCompletion(plan);
    await tidyUp(
      onBranch(runSetupFor(plan, invocation), plan.destination),
      plan.tasks.map(({ id }) => id),
    );
    await plan.outside?.write(plan.destination.head);
    return {
      outcome: 'Clean',
      spec: plan.spec.slug,
      branch: plan.destination.branch,
      tasks: completeReports(plan.tasks, new Map()),
    };
  }
  await preflight(plan, invocation);
  return implementWith(runSetupFor(plan, invocation), plan, workTasks);
}

async function preflight(plan: ImplementPlan, invocation: RunInvocation): Promise<void> {
  const unasked = [...staffPlan(plan, invocation).values()].find(({ source }) => source === 'installed');
  refusePlaceholders(plan.tasks.filter(isUnfinished));
  assertWindowOpen(plan.project.stateDir);
  const unseen = await unseenWork(plan);
  if (unseen) invocation.note(unseen);
  if (unasked)
    invocation.note(`Using ${unasked.selections[0]?.agent}, the first installed agent; --agent names another.`);
}

/** `work` settles Tasks by whatever means, and fills in `settled` as it goes. */
export function implementWith(
  setup: RunSetup,
  plan: ImplementPlan,
  work: (job: SpecJob, settled: Map<string, TaskReport>, report: ImplementReport) => Promise<void>,
): Promise<ImplementResult> {
  const { branch } = plan.destination;
  const settled = new Map<string, TaskReport>();
  const report: ImplementReport = { spec: plan.spec.slug, branch, tasks: [] };
  const request = specBranch(setup, plan, settled);
  const afterMove = async (run: Run, ending: BranchEnding): Promise<void> => {
    await request.afterMove?.(run, ending);
    if (ending.outcome === 'Clean' && run.config.implement.auto_push)
      report.pushed = await pushBranch(run, ending.renamedTo ?? branch);
  };
  return workOnBranch({ ...request, afterMove }, report, async (run, check) => {
    const job = specJob(run, plan, check);
    try {
      await work(job, settled, report);
    } finally {
      report.tasks = completeReports(plan.tasks, settled);
      report.qa = job.qa && {
        verdict: job.qa.outcome,
        report: job.qa.path && (plan.outside?.fileOf(job.qa.path) ?? job.qa.path),
      };
      report.spend = run.budget.spend;
      for (const { id, status, reason, why } of report.tasks) {
        if (status === 'skipped') run.record({ type: 'item-settled', item: id, status, reason, why });
      }
    }
    return endingFor(job, report);
  });
}

function endingFor({ run, plan }: SpecJob, { tasks, refused = [] }: ImplementReport): RunEnding {
  const { agent, model, effort, command } = run.setup.invocation.choice ?? {};
  const agentFlags = { agent, model, 'reasoning-effort': effort, 'agent-command': command };
  const again = nextCommand(plan, 'implement', plan.request.task, agentFlags);
  const failed = tasks.filter(({ status }) => status === 'failed').map(({ id }) => id);
  if (failed.length === 0) {
    const waiting = tasks.find(({ reason }) => reason === WAITS_FOR_PERSON);
    if (waiting)
      return { outcome: 'Unresolved', reason: `${waiting.id} ${waiting.why}`, next: `Then run \`${again}\`.` };
    const files = someOf(refused.map(({ file }) => file));
    return files ? { outcome: 'Unresolved', reason: `refused ${files}` } : { outcome: 'Clean' };
  }
  const retry = `${again} --note "<guidance>"`;
  const settle = `${nextCommand(plan, 'settle', failed[0])} --open`;
  const next = `Try again from the kept work with \`${retry}\`, or mend it yourself with \`${settle}\`.`;
  return { outcome: 'Unresolved', reason: `${someOf(failed)} failed`, next };
}
