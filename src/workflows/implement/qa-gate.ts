import type { Task } from '../../documents/spec.ts';
import { asProse, wrapped } from '../../documents/tidy-markdown.ts';
import { loadDeclarations } from '../../documents/unreachable-acceptance.ts';
import { attempt } from '../../engine/attempt.ts';
import type { Settlement, WorkItem } from '../../engine/work-item.ts';
import { diffTrees, editTree } from '../../git/trees.ts';
import { oneLine } from '../../system/text.ts';
import { nextReportPath, qaFolderOf } from './qa-item.ts';
import type { SpecJob } from './spec-job.ts';

/** Runs the QA Task. Where its report could not be judged, no agent is paid, and a refusal is filed as the report. */
export async function attemptQa(job: SpecJob, task: Task, item: WorkItem): Promise<Settlement> {
  const { run, plan } = job;
  const { objects } = run.project.repository;
  const base = run.landing.tip;
  job.qa = { outcome: 'missing', unproven: [] };
  if (await keptWorkIsStale(job, task)) run.kept.ignore(task.id);
  const { fault: reason } = await loadDeclarations(plan.documents, plan.spec.folder);
  if (reason === undefined) return attempt(run, item);

  const values = {
    check: 'Unreachable Acceptance',
    reason: wrapped('- reason:', asProse(oneLine(reason)), '  ').slice('- reason: '.length),
  };
  const report = run.rules.fill('spec/qa-refusal.md', values);
  const tree = await editTree(objects, base, new Map([[await nextReportPath(job, base), report]]));
  const shortfall = async () => ({ reason: 'unrunnable', why: `QA was refused: ${reason}`, feedback: false }) as const;
  return attempt(run, { ...item, shortfall }, { proposal: { base, tree } });
}

/** A report from an earlier Run says nothing of code that has changed since. */
export async function keptWorkIsStale(job: SpecJob, task: Task): Promise<boolean> {
  const { run } = job;
  const kept = await run.kept.find(task.id);
  const changes = kept ? await diffTrees(run.project.repository.objects, kept.proposal.base, run.landing.tip) : [];
  return changes.some(({ path }) => path !== task.path && !path.startsWith(`${qaFolderOf(job)}/`));
}
