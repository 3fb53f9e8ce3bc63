import { PROJECT_CONFIG } from '../../config/load.ts';
import { type Decision, isTerminal } from '../../documents/review-issue.ts';
import { attempt } from '../../engine/attempt.ts';
import { Halt } from '../../engine/halt.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { Proposal, Settlement } from '../../engine/work-item.ts';
import { RoundfixError } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';
import { batchItem, decisionsOf, type Fixer, isUndecided } from './batch-item.ts';
import { type Batch, planBatches } from './batches.ts';
import type { Assigned, Job } from './job.ts';
import { resumeFixes } from './kept-fixes.ts';

/**
 * Takes the issues through the engine, Batch by Batch. One that gets a fix stays `valid` until that is pushed.
 * Where a budget or the agent gives out, that is returned and not thrown, so that the fixes so far can be pushed first.
 */
export async function fixIssues(job: Job, fixer: Fixer, assigned: readonly Assigned[]): Promise<Halt | undefined> {
  const { run, ledger } = job;
  for (const one of assigned) job.handle(one);
  const open = assigned.filter(({ issue }) => !isTerminal(issue));
  const rules = { size: run.config.resolve.batch_size, kept: new Set(run.kept.items), rides: fixer.rides };
  const batches = planBatches(await resumeFixes(job, open), { ...rules, progress: (key) => ledger.get(key) });
  const unpushed = new Set(open.flatMap(({ key, issue }) => (issue.status === 'valid' && ledger.get(key).batch) || []));
  try {
    if (batches.length > 0) await assertChecksRun(job, fixer);
    for (const batch of batches) {
      for (const [handout, { key }] of batch.issues) ledger.update(key, { batch: batch.key, handout, fix: undefined });
      const settlement = await attempt(run, batchItem(job, fixer, batch, ++job.batches));
      await settleBatch(job, fixer, batch, settlement);
      const isSpent = settlement.status === 'completed' && !settlement.commit && !unpushed.has(batch.key);
      if (isSpent) await releaseWork(run, [batch.key]);
    }
    return undefined;
  } catch (error) {
    if (error instanceof Halt && error.outcome !== 'Stopped') return error;
    throw error;
  }
}

/** A red check may be just what the reviewer found, but one that cannot run would reject any fix. */
async function assertChecksRun({ run }: Job, { checks: { repository, others = [] } }: Fixer): Promise<void> {
  const subject = { item: 'repository', batch: 0, attempt: 0 };
  for (const check of [...(repository ? [{ commands: [repository] }] : []), ...others]) {
    const entry = await run.gate.enter({ subject, base: run.landing.tip, check, confirm: 'none' });
    if (entry.kind !== 'unrunnable') continue;
    throw new RoundfixError('preflight', `a check cannot run: ${entry.why}`, {
      hint: 'Install what it needs, or set defaults.verification or worktree.bootstrap in .roundfixrc.yml.',
    });
  }
}

async function settleBatch(job: Job, fixer: Fixer, batch: Batch, settlement: Settlement): Promise<void> {
  const proposal = settlement.status === 'completed' ? settlement.candidate.proposal : settlement.proposal;
  const decisions = decisionsOf(fixer, batch, proposal);
  const notes =
    proposal && (await editsConfig(job, proposal))
      ? [`${PROJECT_CONFIG} was edited, and is excluded: a Batch commit never includes it`]
      : [];
  for (const [name, one] of batch.issues) {
    const decision = weigh(decisions.get(name) ?? { status: 'pending' }, settlement);
    if (decision.status === 'valid' && settlement.status === 'completed' && settlement.commit) {
      const { label, why } = settlement.verdict;
      job.ledger.update(one.key, { fix: { commit: settlement.commit, label, why } });
    }
    job.decide(one, decision);
    const keptAt = settlement.status === 'failed' && decision.status === 'failed' ? settlement.keptAt : undefined;
    job.handle(one, ...notes.splice(0), ...(keptAt ? [`the work is kept at ${keptAt}`] : []));
  }
}

/** The agent's word stands where it claims no change. A claim of a fix stands only with a commit. */
function weigh(decision: Decision, settlement: Settlement): Decision {
  const { status, terminalReason, triage } = decision;
  const objection = settlement.status === 'failed' ? settlement.objection : undefined;
  const notes = triage?.replace(/^[\s\S]*?Notes:/, '').trim() || undefined;
  if (status === 'invalid' && objection?.reason !== 'agent-failed') {
    return { status, triage, terminalReason: terminalReason ?? (notes && oneLine(notes)) };
  }
  if (status === 'resolved' && !objection) return { status: 'valid', triage };
  const silence = isUndecided(decision) ? 'the agent did not decide this issue' : 'the agent gave no reason';
  const own = status === 'failed' ? terminalReason : undefined;
  return { status: 'failed', triage, terminalReason: own ?? objection?.why ?? silence };
}

async function editsConfig({ target }: Job, { base, tree }: Proposal): Promise<boolean> {
  const { objects } = target.project.repository;
  const [before, after] = await Promise.all(
    [base, tree].map((treeish) => objects.find(`${treeish}:${PROJECT_CONFIG}`)),
  );
  return before?.id !== after?.id;
}
