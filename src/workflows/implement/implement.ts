import type { Spend } from '../../engine/budget.ts';
import { conductRun, preflightLanding, tidyUp } from '../../engine/conduct-run.ts';
import { endingOf, type RunEnding } from '../../engine/halt.ts';
import type { Integration } from '../../engine/integration.ts';
import { RepositoryCheck } from '../../engine/repository-check.ts';
import type { Run, RunInvocation, RunSetup } from '../../engine/run.ts';
import { assertWindowOpen } from '../../engine/run-window.ts';
import { type RoundfixError, toRoundfixError } from '../../system/errors.ts';
import { shellQuote, someOf } from '../../system/text.ts';
import { refusePlaceholders } from '../specs/runnable.ts';
import { handOver, pushBranch } from './hand-over.ts';
import { type ImplementPlan, isUnfinished, staffPlan } from './plan.ts';
import { preconditionRepairs } from './precondition-repairs.ts';
import type { SpecJob } from './spec-job.ts';
import { takeStartingPoint } from './starting-point.ts';
import { completeReports, type TaskReport } from './task-report.ts';
import { unseenWork } from './uncommitted-work.ts';
import { workTasks } from './work-tasks.ts';

export interface ImplementResult extends RunEnding {
  /** Missing where there was nothing to do. */
  runId?: string;
  spec: string;
  branch: string;
  tasks: TaskReport[];
  /** Where the QA Task ran: its report's verdict, or `missing` or `unreadable`. */
  qa?: { verdict: string; report?: string };
  spend?: Spend;
  /** The command that puts the landed commits on the branch, where Roundfix could not. */
  integrateWith?: string;
  pushed?: string;
  /** The bundles of an import that did not land. */
  refused?: { file: string; why: string }[];
  /** What cut the Run short. */
  error?: RoundfixError;
}

export async function implement(plan: ImplementPlan, invocation: RunInvocation): Promise<ImplementResult> {
  const setup = runSetupFor(plan, invocation);
  if (!plan.tasks.some(isUnfinished)) {
    await tidyUp(
      setup,
      plan.tasks.map(({ id }) => id),
    );
    return {
      outcome: 'Clean',
      spec: plan.spec.slug,
      branch: plan.destination.branch,
      tasks: completeReports(plan.tasks, new Map()),
    };
  }
  await preflight(plan, invocation);
  return conductRun(setup, (run) => implementIn(run, plan, workTasks));
}

export function runSetupFor(
  { project, config, spec, destination }: ImplementPlan,
  invocation: RunInvocation,
): RunSetup {
  const target = `spec:${spec.slug}`;
  const locks = destination.inCheckout ? [`checkout ${project.repository.root}`] : [];
  return { project, config, invocation, kind: 'implement', target, scope: target, branch: destination.branch, locks };
}

/** Samples the repository check, and only then makes the branch and commits the Spec. */
export async function beginJob(run: Run, plan: ImplementPlan): Promise<SpecJob> {
  const repositoryCheck = new RepositoryCheck(run, {
    command: plan.repositoryCheck,
    allowRed: plan.request.allowRed,
    repairs: preconditionRepairs(plan),
    documents: plan.location.folder,
  });
  await repositoryCheck.enter(plan.start.commit);
  run.landing.startAt(await takeStartingPoint(run, plan.location, plan.destination, plan.start));
  const tasksByPath = new Map(plan.spec.tasks.map((task) => [task.path, task]));
  return { run, plan, repositoryCheck, tasksByPath, changedFiles: new Set() };
}

async function preflight(plan: ImplementPlan, invocation: RunInvocation): Promise<void> {
  const { project, config } = plan;
  const unasked = [...staffPlan(plan, invocation).values()].find(({ source }) => source === 'installed');
  refusePlaceholders(plan.tasks.filter(isUnfinished));
  assertWindowOpen(project.stateDir);
  const [unseen] = await Promise.all([
    unseenWork(plan),
    preflightLanding({ project, config, invocation }, plan.start.commit),
  ]);
  if (unseen) invocation.note(unseen);
  if (unasked)
    invocation.note(`Using ${unasked.selections[0]?.agent}, the first installed agent; --agent names another.`);
}

/** `work` settles Tasks by whatever means, and fills in `settled` as it goes. */
export async function implementIn(run: Run, plan: ImplementPlan, work: typeof workTasks): Promise<ImplementResult> {
  const { branch } = plan.destination;
  const job = await beginJob(run, plan);
  const settled = new Map<string, TaskReport>();
  // Whatever cuts the work short, what has landed is still handed over.
  const error = await work(job, settled).then(() => undefined, toRoundfixError);
  const tasks = completeReports(plan.tasks, settled);
  for (const { id, status, reason, why } of tasks) {
    if (status === 'skipped') run.record({ type: 'item-settled', item: id, status, reason, why });
  }
  const integration = await handOver(run, plan, settled);

  const integrateWith = integration.kind === 'pending' ? integration.command : undefined;
  const ending = error ? endingOf(error) : endingFor(job, tasks, integration);
  const qa = job.qa && { verdict: job.qa.outcome, report: job.qa.path };
  const result = { ...ending, spec: plan.spec.slug, branch, tasks, qa, spend: run.budget.spend, integrateWith, error };
  if (ending.outcome !== 'Clean' || !run.config.implement.auto_push) return result;
  return pushBranch(run, branch).then(
    (pushed) => ({ ...result, pushed }),
    (thrown: unknown) => ({ ...result, ...endingOf(thrown), error: toRoundfixError(thrown) }),
  );
}

function endingFor(job: SpecJob, tasks: readonly TaskReport[], integration: Integration): RunEnding {
  if (integration.kind === 'pending')
    return { outcome: 'IntegrationPending', reason: integration.why, next: integration.command };
  const failed = tasks.filter(({ status }) => status === 'failed').map(({ id }) => id);
  if (failed[0] === undefined) return { outcome: 'Clean' };
  const retry = `${sameCommand(job)} --note "<guidance>"`;
  const settle = `roundfix settle --spec ${shellQuote(job.plan.spec.slug)} --task ${shellQuote(failed[0])} --open`;
  const next = `Try again from the kept work with \`${retry}\`, or mend it yourself with \`${settle}\`.`;
  return { outcome: 'Unresolved', reason: `${someOf(failed)} failed`, next };
}

/** With the flags that decide what is done, where and by whom. */
function sameCommand({ run, plan: { spec, request } }: SpecJob): string {
  const { agent, model, effort, command } = run.setup.invocation.choice ?? {};
  const { task, branch, allowRed } = request;
  const values = { spec: spec.slug, task, branch, agent, model, 'reasoning-effort': effort, 'agent-command': command };
  const flags = Object.entries(values).flatMap(([flag, value]) => (value ? `--${flag} ${shellQuote(value)}` : []));
  return ['roundfix implement', ...flags, ...(allowRed ? ['--allow-red'] : [])].join(' ');
}
