import { isTerminal } from '../../documents/review-issue.ts';
import { attempt } from '../../engine/attempt.ts';
import { Halt } from '../../engine/halt.ts';
import { releaseWork } from '../../engine/integration.ts';
import { cannotRun, sampleRepository } from '../../engine/repository-check.ts';
import type { Settlement } from '../../engine/work-item.ts';
import { patchBetween } from '../../git/patch.ts';
import { batchItem, decisionsOf, type Fixer } from './batch-item.ts';
import { type Batch, cut, planBatches } from './batches.ts';
import type { Assigned, Job } from './job.ts';
import { resumeFixes } from './kept-fixes.ts';
import { settleBatch } from './settle-batch.ts';

/**
 * Takes the issues through the engine, Batch by Batch. One that gets a fix stays `valid` until that is pushed.
 * Where a budget or the agent gives out, that is returned and not thrown, so that the fixes so far can be pushed first.
 */
export async function fixIssues(job: Job, fixer: Fixer, assigned: readonly Assigned[]): Promise<Halt | undefined> {
  const { run, ledger } = job;
  for (const one of assigned) job.handle(one);
  const open = assigned.filter(({ issue }) => !isTerminal(issue));
  const rules = { size: run.config.resolve.batch_size, kept: new Set(run.kept.items), joinsFirst: fixer.joinsFirst };
  const batches = planBatches(await resumeFixes(job, open), { ...rules, progress: (key) => ledger.get(key) });
  try {
    if (batches.length > 0) await assertChecksRun(job, fixer);
    for (const batch of batches) await workOn(job, fixer, batch);
    return undefined;
  } catch (error) {
    if (error instanceof Halt && error.outcome !== 'Stopped') return error;
    throw error;
  }
}

/** A red check may be just what the reviewer found, but one that cannot run would reject any fix. */
async function assertChecksRun({ run }: Job, { checks: { repository, others = [] } }: Fixer): Promise<void> {
  for (const check of [...(repository ? [{ commands: [repository] }] : []), ...others]) {
    const entry = await sampleRepository(run, check, run.landing.tip, 'none');
    if (entry.kind === 'unrunnable') throw cannotRun('a check', entry.why);
  }
}

/** One bad fix must not hold back the others, so where a Batch is rejected, each of its fixes gets a turn alone. */
async function workOn(job: Job, fixer: Fixer, batch: Batch): Promise<void> {
  const { run, ledger } = job;
  for (const [handout, { key }] of batch.issues) ledger.update(key, { batch: batch.key, handout, fix: undefined });
  const settlement = await attempt(run, batchItem(job, fixer, batch, ++job.batches));
  await settleBatch(job, fixer, batch, settlement);
  const parts = await splitRejected(job, fixer, batch, settlement);
  if (parts.length > 0) run.note(`the fixes were rejected together, so ${parts.length} of them get a Batch each`);
  for (const part of parts) await workOn(job, fixer, part);

  if (settlement.status === 'failed' && parts.length === 0) {
    const failed = [...batch.issues.values()].filter(({ issue }) => issue.status === 'failed');
    for (const one of settlement.keptAt ? failed : []) job.handle(one, `the work is kept at ${settlement.keptAt}`);
    return;
  }
  const holdsFix = ({ key, issue }: Assigned): boolean =>
    issue.status === 'valid' && ledger.get(key).batch === batch.key;
  if (![...job.handled.values()].some(holdsFix)) await releaseWork(run, [batch.key]);
}

/** None where the agent gave out or changed nothing, or where no other issue's edits can have been the cause. */
async function splitRejected(job: Job, fixer: Fixer, batch: Batch, settlement: Settlement): Promise<Batch[]> {
  if (settlement.status !== 'failed') return [];
  const { objection, proposal } = settlement;
  const rules = { size: 1, joinsFirst: fixer.joinsFirst };
  const suspects = [...batch.issues.values()].filter(({ issue }) => issue.status === 'failed');
  if (!proposal || !objection.feedback || objection.reason === 'no-change' || cut(suspects, rules).length < 2)
    return [];

  const decisions = decisionsOf(fixer, batch, proposal);
  const claimed = [...batch.issues].flatMap(([name, one]) => (decisions.get(name)?.status === 'resolved' ? one : []));
  const patch = await patchBetween(job.target.project.repository, proposal.base, proposal.tree, 'text');
  const earlier = { why: objection.why, patch: patch.toString() };
  return cut(claimed, rules).map((part) => ({ ...part, earlier }));
}
