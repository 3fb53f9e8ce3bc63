import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Task } from '../../documents/spec.ts';
import { enterAt } from '../../engine/branch.ts';
import { conductRun } from '../../engine/conduct-run.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { RunInvocation } from '../../engine/run.ts';
import { assertWindowOpen } from '../../engine/run-window.ts';
import type { Proposal } from '../../engine/work-item.ts';
import { currentBranch } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ifExists } from '../../system/files.ts';
import { requireReplaceable } from '../../system/replaceable.ts';
import { shellQuote, someOf } from '../../system/text.ts';
import { WorkspacePool } from '../../workspace/pool.ts';
import { refusePlaceholders } from '../specs/runnable.ts';
import type { ImplementResult } from './implement.ts';
import { specArgument } from './next-command.ts';
import {
  type ImplementPlan,
  type ImplementRequest,
  isUnfinished,
  locateSpec,
  planOnCommit,
  staffPlan,
} from './plan.ts';
import { checkRequestOf, runSetupFor, specJob } from './spec-job.ts';
import { findStartingPoint } from './starting-point.ts';
import { PROPOSAL_REFS, writeTaskBundle } from './task-bundle.ts';
import { reportOf, type TaskReport } from './task-report.ts';
import { attemptTask, recallChangedFiles } from './work-tasks.ts';

export interface ExportResult extends Pick<ImplementResult, 'outcome' | 'runId' | 'spec' | 'spend'> {
  /** What the gate said here. The importer judges it again, so nothing is settled yet. */
  task: TaskReport;
  /** Missing where no agent worked. */
  bundle?: string;
}

/** Does one Task's agent work on HEAD, and writes it to `file`. No branch moves, and the checkout is left alone. */
export async function exportTask(
  invocation: RunInvocation,
  request: ImplementRequest,
  file: string,
): Promise<ExportResult> {
  const plan = await planExport(invocation, request);
  const { project, config, spec } = plan;
  const task = requireReady(plan);
  const bundle = requireWritable(resolve(invocation.cwd, file));
  staffPlan(plan, invocation);
  refusePlaceholders([task]);
  assertWindowOpen(project.stateDir);
  await new WorkspacePool(project.repository, config, invocation).preflight(plan.start.commit);

  const setup = { ...runSetupFor(plan, invocation), scope: `export:${spec.slug}:${task.id}` };
  return conductRun(setup, async (run): Promise<ExportResult> => {
    const check = await enterAt(run, checkRequestOf(plan), plan.start.commit);
    const job = specJob(run, plan, check);
    await recallChangedFiles(job, spec.tasks.filter((other) => !isUnfinished(other)).length);
    // A QA Report that does not settle the gate fails the Task with no proposal, and must travel all the same.
    let accepted: Proposal | undefined;
    const settlement = await attemptTask(job, task, (item) => ({
      ...item,
      commit: undefined,
      async shortfall(candidate) {
        accepted = candidate.proposal;
        return item.shortfall?.(candidate);
      },
    }));
    const failure = settlement.status === 'failed' ? settlement : undefined;
    const proposal = failure?.proposal ?? accepted;
    if (proposal) await writeTaskBundle(run, bundle, { spec: spec.slug, task: task.id }, proposal, failure?.objection);
    if (!failure) await releaseWork(run, [task.id]);
    return {
      outcome: failure ? 'Unresolved' : 'Clean',
      spec: spec.slug,
      task: reportOf(task, settlement),
      bundle: proposal && bundle,
      spend: run.budget.spend,
    };
  });
}

async function planExport(invocation: RunInvocation, request: ImplementRequest): Promise<ImplementPlan> {
  const { location, ...setting } = await locateSpec(invocation, request.spec);
  const { repository } = setting.project;
  const [branch = 'HEAD', head] = await Promise.all([
    currentBranch(repository),
    resolveCommit(repository.objects, 'HEAD'),
  ]);
  const start = await findStartingPoint(repository, location, { branch, head, inCheckout: true, isNew: false });
  if (start.commit === head) return planOnCommit(setting, location, request, { branch, head });
  throw new RoundfixError('preflight', 'the Spec has uncommitted changes, which the importer would not have', {
    file: location.folder,
    hint: 'Commit and push the Spec, then run the same command again.',
  });
}

function requireReady(plan: ImplementPlan): Task {
  const { tasks, request, awaited } = plan;
  const open = tasks.filter(isUnfinished);
  const [task] = open;
  if (task && task.id === request.task && open.length === 1 && !awaited.has(task.id)) return task;
  const needs = open.map(({ id }) => id).filter((id) => id !== request.task);
  const why =
    needs.length > 0
      ? `needs ${someOf(needs)}, which must land first`
      : (awaited.get(request.task ?? '') ?? 'is already completed');
  throw new RoundfixError('preflight', `Task "${request.task}" ${why}`, {
    hint: `\`roundfix spec show ${shellQuote(specArgument(plan))} --ready\` lists the Tasks that can start.`,
  });
}

/** Finding this out after the agent's turn would be late. */
function requireWritable(file: string): string {
  let folder = dirname(file);
  while (!existsSync(folder)) folder = dirname(folder);
  if (!statSync(folder).isDirectory() || ifExists(() => statSync(file))?.isDirectory()) {
    throw new RoundfixError('usage', 'a bundle cannot be written here', {
      file,
      hint: 'Name a file, such as --export out/task_01.bundle.',
    });
  }
  accessSync(folder, constants.W_OK);
  requireReplaceable(file, PROPOSAL_REFS);
  return file;
}
