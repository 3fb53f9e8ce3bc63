import { type BranchEnding, type BranchRequest, enterAt } from '../../engine/branch.ts';
import { conductRun, preflightLanding } from '../../engine/conduct-run.ts';
import type { RunEnding } from '../../engine/halt.ts';
import { holdPatch, listPatches, removePatch } from '../../engine/held-patches.ts';
import { releaseAllWork, releaseWork } from '../../engine/integration.ts';
import type { RepositoryCheck } from '../../engine/repository-check.ts';
import type { Run } from '../../engine/run.ts';
import { weakest } from '../../gate/verdict.ts';
import { listCommits, resolveCommit, trailerOf } from '../../git/commits.ts';
import type { Job } from '../../journal/job-events.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { ChangeReport } from '../review/fix-loop.ts';

interface Holding {
  job: Job;
  changes: readonly ChangeReport[];
  patch?: string;
}

/**
 * As `workOnBranch`, but the commits go on no branch: all that they change becomes one held patch. The job remembers
 * the last of them, for a further change to build on.
 */
export async function workOnPatch(
  request: Omit<BranchRequest, 'destination' | 'start'>,
  report: Holding,
  work: (run: Run, check: RepositoryCheck) => Promise<RunEnding>,
): Promise<BranchEnding & { runId: string }> {
  const { id, base, held } = report.job;
  const start = await resolveCommit(request.project.repository.objects, held?.commit ?? base);
  if (!start) {
    throw new RoundfixError('preflight', `git has pruned the commit that job ${id} would go on from`, {
      hint: 'Apply its patch with `roundfix repair --apply`, commit that, and start a new job.',
    });
  }
  await preflightLanding(request, start);
  return conductRun(request, async (run) => {
    const check = await enterAt(run, request.check, start);
    await run.landing.adoptEarlierCommits();
    const ending = await work(run, check);
    await hold(run, report);
    await (ending.outcome === 'Clean' ? releaseAllWork(run) : releaseWork(run, run.landing.items));
    // Other patches may be held too, so the advice names this one.
    return { ...ending, next: ending.next?.replace(/--(apply|show)/, `$& ${report.job.held?.patch}`) };
  });
}

async function hold(run: Run, report: Holding): Promise<void> {
  const { project, landing } = run;
  const { job } = report;
  const patches = listPatches(project.stateDir, project.repository.root, () => {});
  const earlier = patches.find(({ name, state }) => name === job.held?.patch && state === 'held');
  report.patch = earlier?.path;
  if (landing.tip === landing.base) return;

  const commits = await listCommits(project.repository, [`${job.base}..${landing.tip}`]);
  const judged = commits.map(({ id, message }) => ({
    label: trailerOf(message, 'Roundfix-Verdict'),
    why: report.changes.find(({ commit }) => commit === id)?.why ?? earlier?.why,
  }));
  const { label, why = 'it is the weakest label of its changes' } = weakest(judged) ?? {};
  const said = [earlier?.said, ...report.changes.map((change) => change.commit && change.said)].filter(Boolean);
  const holding = { base: job.base, tree: landing.tip, run: run.id, subject: job.title, label, why };
  const patch = await holdPatch(project, { ...holding, said: said.join('\n\n') || undefined });
  report.patch = patch.path;
  report.job = { ...job, held: { commit: landing.tip, patch: patch.name } };
  run.record({ type: 'job', job: report.job });
  if (earlier) removePatch(project.stateDir, earlier);
}
