import { attempt } from '../../../engine/attempt.ts';
import type { Run } from '../../../engine/run.ts';
import { patchBetween } from '../../../git/patch.ts';
import { someOf } from '../../../system/text.ts';
import type { IsolatedCopy } from '../../../workspace/isolated-copy.ts';
import { commandLine } from '../check.ts';
import { keepProposal, type RepairOutcome, type Reverted } from '../outcome.ts';
import type { Failure } from '../prompt.ts';
import { type Proposer, propose, repairItem } from '../propose.ts';
import { Bisection } from './bisection.ts';
import { Prober } from './prober.ts';

const LONGEST_HINT = 12_000;

/** Holds the reversal of the hunks that broke the check. With a `proposer`, they are its hint instead. */
export async function bisect(
  run: Run,
  copy: IsolatedCopy,
  failure: Failure,
  maxChecks: number,
  proposer: Proposer | undefined,
): Promise<RepairOutcome> {
  const command = commandLine(failure.check);
  const found = await new Bisection(copy, new Prober(run, command, maxChecks)).search();
  if (proposer) {
    if ('why' in found) run.note(`${found.why}; the agent gets no hint`);
    const diff = 'why' in found ? undefined : await patchBetween(copy.repository, found.tree, copy.base);
    return propose(run, copy, { ...failure, suspects: diff?.toString('utf8', 0, LONGEST_HINT) }, proposer);
  }
  if ('why' in found) return { outcome: 'failed', ...found };

  const { tree, reverts } = found;
  const settlement = await attempt(run, repairItem(run, copy, failure), { proposal: { base: copy.base, tree } });
  const outcome = await keepProposal(run, settlement, `${command} (${describeRevert(reverts)})`);
  return { ...outcome, reverts };
}

function describeRevert({ commit, subject = '', files }: Reverted): string {
  const origin = commit ? `${commit.slice(0, 7)} "${subject}"` : 'uncommitted edits';
  return `reverts ${origin} in ${someOf(files)}`;
}
