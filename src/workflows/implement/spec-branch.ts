import type { Task } from '../../documents/spec.ts';
import type { BranchRequest } from '../../engine/branch.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { Run, RunSetup } from '../../engine/run.ts';
import { currentBranch } from '../../git/branches.ts';
import { pushFastForward } from '../../git/push.ts';
import { remoteOf } from '../../git/remotes.ts';
import { RoundfixError } from '../../system/errors.ts';
import { someOf } from '../../system/text.ts';
import { markFailed, unmark } from './checkout-statuses.ts';
import { tickIgnoredLists } from './imported-tasks.ts';
import { type ImplementPlan, isUnfinished } from './plan.ts';
import { watchSpec } from './spec-edits.ts';
import { checkRequestOf } from './spec-job.ts';
import type { TaskReport } from './task-report.ts';

/** The Spec's branch. Around its move, the checkout's files of the `settled` Tasks lose or get the failure mark. */
export function specBranch(
  setup: RunSetup,
  plan: ImplementPlan,
  settled: ReadonlyMap<string, TaskReport>,
): BranchRequest {
  const { destination, start, spec, outside } = plan;
  // A QA Task that failed may have landed its report, and its status with it.
  const hasLanded = ({ id }: Task): boolean => settled.get(id)?.status === 'completed' || !!settled.get(id)?.commit;
  const hasFailed = (task: Task): boolean => settled.get(task.id)?.status === 'failed' && !hasLanded(task);
  const isCheckedOut = async (branch = destination.branch): Promise<boolean> =>
    (await currentBranch(setup.project.repository)) === branch;
  const editsToSpec = watchSpec(plan);
  return {
    ...setup,
    destination,
    start,
    check: checkRequestOf(plan),
    async beforeMove(run, branch) {
      const isHere = await isCheckedOut(branch);
      // On another branch the checkout has another copy of the Spec, or none.
      const edited = isHere || !destination.inCheckout ? editsToSpec() : [];
      if (edited.length > 0) {
        const what = `the Spec ${spec.slug} was edited during the Run (${someOf(edited)})`;
        run.notice(`${what}; this Run worked from the old text, and the same command takes up the new`);
      }
      if (isHere && !outside) await unmark(run, spec.tasks.filter(hasLanded));
      return edited.length > 0;
    },
    async afterMove(run, { renamedTo, integrateWith }) {
      const isOnBranch = integrateWith === undefined;
      if (isOnBranch) await tickIgnoredLists(run, spec.tasks.filter(hasLanded));
      for (const id of (await outside?.write(isOnBranch ? run.landing.tip : destination.head)) ?? [])
        run.notice(`${id} was edited after its work began, so its status is left as it is`);
      const failed = spec.tasks.filter(hasFailed);
      if (failed.length > 0 && (outside || (await isCheckedOut(renamedTo)))) await markFailed(run, failed, outside);
      // A crash at the very end of an earlier Run leaves the pins of completed Tasks.
      const kept = new Set(run.kept.items);
      const spent = spec.tasks.filter((task) => !isUnfinished(task) && kept.has(task.id)).map(({ id }) => id);
      if (spent.length > 0) await releaseWork(run, spent);
    },
  };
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
