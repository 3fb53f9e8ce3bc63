import { posix } from 'node:path';
import { PROJECT_CONFIG } from '../../config/load.ts';
import { treeSource } from '../../documents/file-source.ts';
import type { Task } from '../../documents/spec.ts';
import { wordingOf } from '../../documents/task.ts';
import { listsToTick, originOf, sourceTicks } from '../../documents/task-lists/source-ticks.ts';
import type { CommitMessage, Proposal, WorkItem } from '../../engine/work-item.ts';
import { type Change, diffTrees } from '../../git/trees.ts';
import { policyOf, verificationOf } from '../specs/task-rules.ts';
import { withSpecOutside } from './outside-item.ts';
import { missingFiles } from './promised-files.ts';
import { qaItem } from './qa-item.ts';
import { settlementChecks } from './settlement-checks.ts';
import type { SpecJob } from './spec-job.ts';
import { taskFile } from './task-file.ts';
import { taskPrompt } from './task-prompt.ts';

/** A Task as work for the engine. `landedSince` are Tasks that its kept work has not seen. */
export function taskItem(job: SpecJob, task: Task, landedSince: readonly Task[] = []): WorkItem {
  if (task.type === 'qa') return qaItem(job, task);
  const own = verificationOf(task);
  const { authorization } = job.plan;
  const lists = listsToTick(task);
  const { objects } = job.run.project.repository;
  const startedAt = new Date();
  const frozen = ({ path }: Change): boolean => isOwnRule(job, path) || lists.includes(path);
  return withSpecOutside(job, task, {
    id: task.id,
    title: task.title,
    kind: 'task',
    role: 'implement',
    category: task.type,
    files: [task.path],
    describes: task.text,
    asks: wordingOf(task),
    prompt: (base) => taskPrompt(job, task, base),
    get checks() {
      return { own, others: landedSince.map(verificationOf), ...job.repositoryCheck.checks };
    },
    policy: policyOf(task, job.plan.request.acceptTestChanges),
    frozen,
    // An edit to the config is let through so that `settlementChecks` can tell the agent why it is refused.
    mayChange: (path) =>
      path === PROJECT_CONFIG || (authorization.outcome === 'granted' && authorization.paths.includes(path)),
    bookkeeping: [task.path, ...lists],
    setting: (earlier) => taskFile(job, task, 'in_progress', earlier),
    async keepBooks(proposal, merged) {
      // A Task with no Context has declared no scope to stray from.
      const changes = task.context.length === 0 ? [] : await diffTrees(objects, proposal.base, proposal.tree);
      const changed = changes.filter((change) => !frozen(change)).map(({ path }) => path);
      return new Map([
        ...(await sourceTicks(task, treeSource(objects, merged), startedAt)),
        ...(await taskFile(job, task, 'completed', proposal, changed)),
      ]);
    },
    doubts: (candidate) => missingFiles(objects, task, candidate),
    inspect: (candidate, subject) => settlementChecks(job, task, candidate, subject),
    commit: ({ proposal }) => commitMessage(job, task, proposal),
  });
}

/** No authorization lets a Task rewrite the Spec that judges it. */
function isOwnRule({ plan, tasksByPath }: SpecJob, path: string): boolean {
  const isBeside = posix.dirname(path) === plan.spec.folder;
  return tasksByPath.has(path) || (isBeside && /^(_tasks|_authorization|task_\w+)\.md$/.test(posix.basename(path)));
}

function commitMessage({ plan }: SpecJob, task: Task, { agent }: Proposal): CommitMessage {
  const { id, type, title } = task;
  const origin = originOf(task);
  // An issue has no file to tick, so GitHub is told to close it.
  const issues = origin?.format === 'github' ? origin.items.filter((item) => /^#\d+$/.test(item.id)) : [];
  const body = issues.map((issue) => `Closes ${issue.id}`).join('\n');
  const kind = ['docs', 'test', 'chore'].includes(type) ? type : 'feat';
  const subject = `${kind}: ${title}`;
  // `address` gives review comments to the agent that wrote the branch, on a machine that has no journal of it.
  const author = agent && { 'Roundfix-Agent': agent };
  return { subject, body, trailers: { ...author, 'Roundfix-Spec': plan.spec.slug, 'Roundfix-Task': id } };
}
