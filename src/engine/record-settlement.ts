import { type Diffstat, diffstat } from '../git/diffstat.ts';
import type { ItemSettled } from '../journal/events.ts';
import { carryOver } from './candidate.ts';
import { releaseWork } from './integration.ts';
import { rivalKey } from './rival-keys.ts';
import type { Run } from './run.ts';
import type { Settlement, WorkItem } from './work-item.ts';

/** Journals how an item ended. A contest that failed keeps one try, so the others are let go. */
export async function recordSettlement(run: Run, item: WorkItem, settlement: Settlement): Promise<void> {
  const key = item.key ?? item.id;
  run.kept.ignore(key);
  const changes = await uncommittedChanges(run, item, settlement);
  run.record({ type: 'item-settled', item: key, ...summarize(settlement), said: settlement.said, changes });
  if (settlement.status !== 'failed' || !settlement.contest) return;
  const rivals = settlement.contest.proposals.map(({ number }) => rivalKey(key, number));
  await releaseWork(run, rivals);
}

async function uncommittedChanges(run: Run, item: WorkItem, settlement: Settlement): Promise<Diffstat | undefined> {
  const proposal = settlement.status === 'completed' ? settlement.candidate.proposal : settlement.proposal;
  if (!proposal || settlement.commit) return undefined;
  const { tree } = await carryOver(run, item, proposal, proposal.base);
  return diffstat(run.project.repository, proposal.base, tree);
}

function summarize(settlement: Settlement): Omit<ItemSettled, 'type' | 'item'> {
  const { status } = settlement;
  if (status === 'completed')
    return { status, label: settlement.verdict.label, why: settlement.verdict.why, commit: settlement.commit };
  const { reason, why, evidence } = settlement.objection;
  return { status, reason, why, evidence, commit: settlement.commit };
}
