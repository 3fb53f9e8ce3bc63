import { posix } from 'node:path';
import { treeSource } from '../../documents/file-source.ts';
import type { Task } from '../../documents/spec.ts';
import { resultSection, type TaskStatus, withResult, withStatus } from '../../documents/task.ts';
import { listsToTick, sourceTicks } from '../../documents/task-lists/source-ticks.ts';
import type { Run } from '../../engine/run.ts';
import type { CommitMessage, Proposal, WorkItem } from '../../engine/work-item.ts';
import type { Check, Policy } from '../../gate/case.ts';
import type { Change, TreeEdits } from '../../git/trees.ts';
import { encodeText } from '../../system/decode-text.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { ImplementPlan } from './plan.ts';
import type { RepositoryCheck } from './repository-check.ts';
import { taskPrompt } from './task-prompt.ts';

/** What the Tasks of one Run share. */
export interface SpecJob {
  run: Run;
  plan: ImplementPlan;
  repositoryCheck: RepositoryCheck;
  /** The Spec's Tasks by the paths of their files. */
  tasksByPath: ReadonlyMap<string, Task>;
  /** What the Spec's landed Tasks have changed so far. */
  changedFiles: Set<string>;
}

/** A Task as work for the engine. `landedSince` are Tasks that its kept work has not seen. */
export function taskItem(job: SpecJob, task: Task, landedSince: readonly Task[] = []): WorkItem {
  const own = verificationOf(task);
  const lists = listsToTick(task);
  return {
    id: task.id,
    title: task.title,
    kind: 'task',
    role: 'implement',
    category: task.type,
    files: [task.path],
    describes: task.text,
    prompt: (base) => taskPrompt(job, task, base),
    get checks() {
      return { own, others: landedSince.map(verificationOf), ...job.repositoryCheck.checks };
    },
    policy: policyOf(job, task),
    frozen: (change) => isSpecRule(job, change) || lists.includes(change.path),
    bookkeeping: [task.path, ...lists],
    setting: (earlier) => taskFile(job, task, 'in_progress', earlier),
    keepBooks: async (proposal, merged) =>
      new Map([
        ...(await sourceTicks(task, treeSource(job.run.project.repository.objects, merged))),
        ...(await taskFile(job, task, 'completed', proposal)),
      ]),
    commit: () => commitMessage(job, task),
  };
}

function verificationOf({ verification, independent }: Task): Check {
  return { commands: verification, independent };
}

function policyOf({ plan }: SpecJob, { type, context, expectsNoChange }: Task): Policy {
  const named = context.filter(({ kind }) => kind === 'test_changes' || kind === 'deletes').map(({ path }) => path);
  const permitted = type === 'test' || plan.request.acceptTestChanges === true || named;
  return { tampering: 'standard', permitted, allowNoChange: expectsNoChange };
}

/** This Spec's graph, Tasks and authorization, and those that any Spec beside it already has. */
function isSpecRule({ plan, tasksByPath }: SpecJob, { path, before }: Change): boolean {
  if (tasksByPath.has(path)) return true;
  const { folder } = plan.spec;
  const place = posix.dirname(path);
  const isNeighbour = before !== undefined && posix.dirname(place) === posix.dirname(folder);
  return (place === folder || isNeighbour) && /^(_tasks|_authorization|task_\w+)\.md$/.test(posix.basename(path));
}

/** The Task's file as it was frozen, with a status of Roundfix's and the Result that the agent wrote. */
async function taskFile(
  { run }: SpecJob,
  task: Task,
  status: TaskStatus,
  proposal: Proposal | undefined,
): Promise<TreeEdits> {
  const { path, encoding } = task;
  let text = withStatus(task.text, status, path);
  try {
    const theirs = proposal && (await treeSource(run.project.repository.objects, proposal.tree).read(path));
    const result = theirs && resultSection(theirs.text, path);
    if (result && result !== resultSection(text, path)) text = withResult(text, result, path);
  } catch (error) {
    if (!(error instanceof RoundfixError) || error.kind !== 'preflight') throw error;
    run.note(`its Result could not be read, and is left out: ${error.message}`, task.id);
  }
  return new Map([[path, encodeText(text, encoding)]]);
}

function commitMessage({ plan }: SpecJob, { id, type, title }: Task): CommitMessage {
  const kind = ['docs', 'test', 'chore'].includes(type) ? type : 'feat';
  const subject = `${kind}: ${title.replace(/^./u, (first) => first.toLowerCase())}`;
  return { subject, trailers: { 'Roundfix-Spec': plan.spec.slug, 'Roundfix-Task': id } };
}
