import { PROJECT_CONFIG } from '../../config/load.ts';
import type { Decision } from '../../documents/review-issue.ts';
import type { Proposal, Settlement } from '../../engine/work-item.ts';
import { oneLine } from '../../system/text.ts';
import { decisionsOf, type Fixer, isUndecided } from './batch-item.ts';
import type { Batch } from './batches.ts';
import type { Job } from './job.ts';

/** Writes what came of a Batch into each of its Review Issues. */
export async function settleBatch(job: Job, fixer: Fixer, batch: Batch, settlement: Settlement): Promise<void> {
  const proposal = settlement.status === 'completed' ? settlement.candidate.proposal : settlement.proposal;
  const decisions = decisionsOf(fixer, batch, proposal);
  for (const [name, one] of batch.issues) {
    const decision = finalDecision(decisions.get(name) ?? { status: 'pending' }, settlement);
    if (decision.status === 'valid' && settlement.status === 'completed' && settlement.commit) {
      const { label, why } = settlement.verdict;
      job.ledger.update(one.key, { fix: { commit: settlement.commit, label, why } });
    }
    job.decide(one, decision);
  }
  const [first] = batch.issues.values();
  if (first && proposal && (await editsConfig(job, proposal))) {
    job.handle(first, `${PROJECT_CONFIG} was edited, and is excluded: a Batch commit never includes it`);
  }
}

/** The agent's word stands where it claims no change. A claim of a fix stands only with a commit. */
function finalDecision(decision: Decision, settlement: Settlement): Decision {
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
