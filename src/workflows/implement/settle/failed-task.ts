import { treeSource } from '../../../documents/file-source.ts';
import { withSection } from '../../../documents/markdown.ts';
import type { Task } from '../../../documents/spec.ts';
import { wordingOf } from '../../../documents/task.ts';
import { onBranch } from '../../../engine/branch.ts';
import { tidyUp } from '../../../engine/conduct-run.ts';
import { type Kept, KeptWork } from '../../../engine/kept-work.ts';
import { fromItsCheckout } from '../../../engine/opened-folders.ts';
import type { RunInvocation, RunSetup } from '../../../engine/run.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { shellQuote } from '../../../system/text.ts';
import { WorkspacePool } from '../../../workspace/pool.ts';
import { isOnlyMarked } from '../checkout-statuses.ts';
import { specArgument } from '../next-command.ts';
import { type ImplementPlan, type ImplementRequest, isUnfinished, planImplementation } from '../plan.ts';
import { runSetupFor } from '../spec-job.ts';
import { OpenedFolder } from './opened-folder.ts';

interface SettleRequest extends ImplementRequest {
  task: string;
}

/** A Task that a person is about to take in hand, with all that is left of earlier work on it. */
export interface FailedTask {
  plan: ImplementPlan;
  setup: RunSetup;
  task: Task;
  kept: Kept | undefined;
  folder: OpenedFolder;
}

/** Refuses while a Run has the Spec. What a dead one left is saved first. */
export async function findTask(typed: RunInvocation, request: SettleRequest): Promise<FailedTask> {
  const invocation = await fromItsCheckout(typed);
  const plan = await planImplementation(invocation, request);
  const { project, config } = plan;
  const task = plan.tasks.at(-1) as Task;
  // Whoever settles a Task is there to see how it ends.
  const setup = {
    ...runSetupFor(plan, invocation),
    kind: 'settle',
    withoutAgent: true,
    notifyAs: async () => undefined,
  };
  const workspaces = new WorkspacePool(project.repository, config, invocation);
  await tidyUp(onBranch(setup, plan.destination), []);
  return {
    plan,
    setup,
    task,
    kept: await (await KeptWork.load(project, setup.scope)).find(task.id),
    folder: new OpenedFolder(workspaces, plan, task.id),
  };
}

export function assertSettleable({ plan, task }: FailedTask): void {
  const waiting = plan.tasks.find((other) => other !== task && isUnfinished(other));
  if (isUnfinished(task) && !waiting) return;
  const why = waiting && isUnfinished(task) ? `needs ${waiting.id}, which is not completed` : 'is already completed';
  throw new RoundfixError('preflight', `Task "${task.id}" ${why}`, {
    hint: `\`roundfix spec show ${shellQuote(specArgument(plan))}\` shows what is left to do.`,
  });
}

/** Mending a Task's Verification is what `settle` is for. Any other edit asks for something that nobody has worked on. */
export async function refuseOutdated({ plan, task, folder }: FailedTask, { proposal }: Kept): Promise<void> {
  const { path } = task;
  const answered = await treeSource(plan.project.repository.objects, proposal.base).read(path);
  const request = (text: string): string => withSection(wordingOf({ text, path }), 'Verification', '', path).trimEnd();
  if (!answered || request(answered.text) === request(task.text)) return;
  throw new RoundfixError('preflight', `the kept work answers an earlier text of Task "${task.id}"`, {
    hint: `Give it back to an agent with \`roundfix implement\`, or adapt it yourself in the folder that \`${folder.command} --open\` prints.`,
  });
}

export async function isMarkedFailed({ plan, task }: FailedTask): Promise<boolean> {
  return task.status === 'failed' || isOnlyMarked(plan.project.repository, 'HEAD', task.path);
}
