import { AgentFault } from '../../engine/agent-fallback.ts';
import { attempt } from '../../engine/attempt.ts';
import { entrantsFor } from '../../engine/best-of.ts';
import { Halt } from '../../engine/halt.ts';
import type { Run } from '../../engine/run.ts';
import type { WorkItem } from '../../engine/work-item.ts';
import { readRunState } from '../../journal/run-state.ts';
import { someOf } from '../../system/text.ts';
import type { IsolatedCopy } from '../../workspace/isolated-copy.ts';
import { commandLine } from './check.ts';
import { tellChanges } from './last-green.ts';
import { stripLineNumbers } from './line-numbers.ts';
import { keepProposal, REPAIR_ITEM, type RepairOutcome } from './outcome.ts';
import { type Failure, repairPrompt } from './prompt.ts';

export const AGENT_CATEGORY = 'general';
const CHARS_PER_TOKEN = 4;

export interface Proposer {
  turns: 1 | 2;
  timeoutMs: number;
  acceptTestChanges?: boolean;
}

/** A red check as work for the one loop. It has no `commit`, so what is accepted is held. */
export function repairItem(run: Run, copy: IsolatedCopy, failure: Failure, acceptTestChanges = false): WorkItem {
  return {
    id: REPAIR_ITEM,
    title: failure.check.command,
    kind: 'repair',
    role: 'repair',
    category: AGENT_CATEGORY,
    checks: { repository: commandLine(failure.check) },
    policy: { tampering: 'repair', permitted: acceptTestChanges || undefined },
    prompt: () => repairPrompt(copy, failure, run.rules, acceptTestChanges),
    async doubts() {
      const changed = await copy.drift();
      if (changed.length === 0) return [];
      return [`${someOf(changed)} changed in your own tree during the repair; if you did not do that, the agent did`];
    },
  };
}

/** Has an agent mend the failure, and books what that cost however it ends. */
export async function propose(
  run: Run,
  copy: IsolatedCopy,
  failure: Failure,
  proposer: Proposer,
): Promise<RepairOutcome> {
  const plain = repairItem(run, copy, failure, proposer.acceptTestChanges);
  const history = failure.suspects ? '' : await tellChanges(run, copy, commandLine(failure.check));
  const brief = [await plain.prompt(copy.base), stripLineNumbers(history)].filter(Boolean).join('\n\n');
  let charsIn = brief.length;
  const item: WorkItem = {
    ...plain,
    turns: proposer.turns,
    turnTimeoutMs: proposer.timeoutMs,
    prompt: () => brief,
    rewordFeedback(prompt) {
      charsIn += prompt.length;
      return stripLineNumbers(prompt);
    },
  };
  // Only a repair of these very files that was cut short is continued. After a failure, the next one starts over.
  const kept = await Promise.all(run.kept.items.map((key) => run.kept.find(key)));
  const isStale = kept.some((one) => one?.settled?.status === 'failed' || one?.proposal.base !== copy.base);
  if (isStale || !kept.some((one) => one?.turn)) run.kept.ignore(REPAIR_ITEM);
  if (entrantsFor(run, item).length > 0) copy.keepAgentsApart();
  try {
    const outcome = await keepProposal(run, await attempt(run, item), commandLine(failure.check));
    if (outcome.reason !== 'test-tamper' || proposer.acceptTestChanges) return outcome;
    return { ...outcome, why: `${outcome.why}. If the tests themselves are wrong, add --accept-test-changes` };
  } catch (error) {
    if (!(error instanceof Halt) || error.outcome === 'Stopped') throw error;
    const reason = error instanceof AgentFault ? 'agent-failed' : 'budget-exceeded';
    return { outcome: 'failed', reason, why: [error.message, error.hint].filter(Boolean).join('. ') };
  } finally {
    bookCost(run, charsIn);
  }
}

function bookCost(run: Run, charsIn: number): void {
  const turns = [...readRunState(run.project.stateDir, run.id).items.values()].flatMap((item) => item.turns);
  if (turns.length === 0) return;
  const usages = turns.map(({ ended }) => ended?.usage);
  const total = (numbers: (number | undefined)[]): number => numbers.reduce((sum: number, one) => sum + (one ?? 0), 0);
  const charsOut = total(turns.map(({ ended }) => ended?.answer.length));
  const reported = usages.every((usage) => usage?.tokens !== undefined);
  run.record({
    type: 'cost',
    charsIn,
    charsOut,
    tokens: reported ? total(usages.map((usage) => usage?.tokens)) : Math.ceil((charsIn + charsOut) / CHARS_PER_TOKEN),
    estimated: !reported || usages.some((usage) => usage?.estimated),
    costUsd: total(usages.map((usage) => usage?.costUsd)) || undefined,
  });
}
