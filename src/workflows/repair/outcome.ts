import { basename } from 'node:path';
import type { RunEnding } from '../../engine/halt.ts';
import { type HeldPatch, holdPatch, readablePatch } from '../../engine/held-patches.ts';
import { releaseWork } from '../../engine/integration.ts';
import type { Run } from '../../engine/run.ts';
import type { Contest, Settlement } from '../../engine/work-item.ts';
import { treeOf } from '../../git/trees.ts';
import type { RepairEnded } from '../../journal/repair-events.ts';

export const REPAIR_ITEM = 'repair';
/** What the runs of the check before any proposal are filed under. */
export const BEFORE_REPAIR = { item: REPAIR_ITEM, batch: 1, attempt: 0 };

/** What a repair came to. */
export interface RepairOutcome extends Pick<RepairEnded, 'outcome' | 'label' | 'reason' | 'why'> {
  /** The output that shows it. */
  log?: string;
  /** The held patch, or the rejected proposal. */
  kept?: HeldPatch;
  /** What the patch undoes, where it is a revert. */
  reverts?: Reverted;
  bestOf?: Contest;
  said?: string;
}

export interface Reverted {
  lastGreen: string;
  /** The commit that turned the check red; none where uncommitted edits did. */
  commit?: string;
  subject?: string;
  files: string[];
  /** Whether some of the hunks are in files that this commit did not touch. */
  beyondCommit: boolean;
  hunks: number;
  /** Of how many that have changed since `lastGreen`. */
  of: number;
  /** False where the check runs ran out first. */
  minimal: boolean;
  checkRuns: number;
}

export interface RepairResult extends RepairOutcome {
  check: string;
  runId: string;
  diff: string;
}

/** Keeps the proposal as a patch, whether it was accepted or not. Its pin is then no longer needed. */
export async function keepProposal(run: Run, settlement: Settlement, subject: string): Promise<RepairOutcome> {
  const outcome = await writeProposal(run, settlement, subject);
  await releaseWork(run, [REPAIR_ITEM]);
  return { ...outcome, bestOf: settlement.contest, said: settlement.said };
}

async function writeProposal(run: Run, settlement: Settlement, subject: string): Promise<RepairOutcome> {
  const { project } = run;
  const { said } = settlement;
  if (settlement.status === 'completed') {
    const { label, why } = settlement.verdict;
    const { onto, tree } = settlement.candidate;
    const kept = await holdPatch(project, { base: onto, tree, run: run.id, subject, label, why, said });
    return { outcome: 'held', label, reason: label === 'FLAKY' ? 'flaky' : undefined, why, kept };
  }
  const { objection, proposal } = settlement;
  const { reason, why, evidence } = objection;
  const isEmpty = !proposal || proposal.tree === (await treeOf(project.repository.objects, proposal.base));
  const kept = isEmpty
    ? undefined
    : await holdPatch(project, { base: proposal.base, tree: proposal.tree, run: run.id, subject, why, said });
  return { outcome: 'failed', reason, why, log: evidence?.[0]?.log, kept };
}

/** Writes the outcome to the journal, and says how the Run ends. */
export function conclude(run: Run, check: string, ended: RepairOutcome): RunEnding & { result: RepairResult } {
  const { outcome, label, reason, why, kept } = ended;
  run.record({
    type: 'repair',
    outcome,
    check,
    label,
    reason,
    why,
    patch: kept && basename(kept.path),
    sha256: kept?.sha256,
  });
  const diff = kept && outcome === 'held' ? readablePatch(kept) : '';
  const result = { ...ended, check, runId: run.id, diff };
  if (outcome === 'green') return { outcome: 'Clean', result };
  if (outcome !== 'held') return { outcome: 'Unresolved', reason: why, result };
  return { outcome: 'Clean', next: 'Read the patch, then run `roundfix repair --apply`.', result };
}
