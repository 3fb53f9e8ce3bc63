import type { Task } from '../../documents/spec.ts';
import { type Integration, integrate, releaseWork } from '../../engine/integration.ts';
import type { Run } from '../../engine/run.ts';
import { currentBranch } from '../../git/branches.ts';
import { pushFastForward } from '../../git/push.ts';
import { remoteOf } from '../../git/remotes.ts';
import { RoundfixError } from '../../system/errors.ts';
import { markFailed, unmark } from './checkout-statuses.ts';
import { type ImplementPlan, isUnfinished } from './plan.ts';
import type { TaskReport } from './task-report.ts';

/** Puts what landed on the user's branch, and marks what failed in their checkout. */
export async function handOver(
  run: Run,
  plan: ImplementPlan,
  settled: ReadonlyMap<string, TaskReport>,
): Promise<Integration> {
  const { branch } = plan.destination;
  // A QA Task that failed may have landed its report, and its status with it.
  const hasLanded = ({ id }: Task): boolean => settled.get(id)?.status === 'completed' || !!settled.get(id)?.commit;
  const landed = plan.spec.tasks.filter(hasLanded);
  const failed = plan.spec.tasks.filter((task) => settled.get(task.id)?.status === 'failed' && !hasLanded(task));
  const isCheckedOut = (await currentBranch(run.project.repository)) === branch;
  if (isCheckedOut) await unmark(run, landed);
  const integration = await integrate(run, branch);
  if (isCheckedOut) markFailed(run, failed);

  const done = [
    ...plan.spec.tasks.filter((task) => !isUnfinished(task)),
    ...(integration.kind === 'done' ? landed : []),
  ];
  await releaseWork(
    run,
    done.map(({ id }) => id),
  );
  return integration;
}

/** Pushes to the remote that the branch follows, or else the first. Returns where it went, as `<remote>/<branch>`. */
export async function pushBranch(run: Run, branch: string): Promise<string | undefined> {
  const { repository } = run.project;
  const remote = run.config.watch.push_remote || (await remoteOf(repository, branch));
  if (!remote) {
    run.note('implement.auto_push is on, but there is no remote to push to');
    return undefined;
  }
  const commit = run.landing.tip;
  const push = await pushFastForward(repository, { remote, branch, commit, signal: run.signal });
  if (push.kind !== 'pushed') {
    throw new RoundfixError('failed', `implement.auto_push could not push ${branch}: ${push.why}`, {
      hint: 'The commits are on your branch; push it yourself with `git push`.',
    });
  }
  run.record({ type: 'pushed', remote, branch, commit });
  return `${remote}/${branch}`;
}
