import { Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import type { FixRequest, FixResult } from '../../workflows/review/fix.ts';
import { AgentCommand } from '../agent-command.ts';

/** A command that may end in rounds of review and fix. */
export abstract class ReviewingCommand extends AgentCommand {
  reviewers = Option.String('--reviewers', { description: 'The agents that review, as a,b,c' });
  allowRed = Option.Boolean('--allow-red', false, {
    description: 'Start on a red repository, which must get no worse',
  });
  acceptTestChanges = Option.Boolean('--accept-test-changes', false, {
    description: 'Permit changes to existing tests',
  });

  protected get reviewerNames(): string[] | undefined {
    return this.reviewers?.split(/[\s,]+/).filter(Boolean);
  }

  protected async reviewAndFix(request: FixRequest, invocation: RunInvocation): Promise<number> {
    const { reviewAndFix } = await import('../../workflows/review/fix.ts');
    const { reviewerNames: reviewers, allowRed, acceptTestChanges } = this;
    return this.reportFix(await reviewAndFix({ ...request, reviewers, allowRed, acceptTestChanges }, invocation));
  }

  /** `before` is the report of what the command did first. */
  protected async reportFix(result: FixResult, before?: object): Promise<number> {
    const { fixDocument, fixView } = await import('../../views/review.ts');
    const document = fixDocument(result);
    this.report(before ? { ...before, review: document } : document, () => fixView(result));
    this.next = result.next;
    return result.error ? this.exitCodeFor(result.error) : exitCodeOf(result);
  }
}

function exitCodeOf({ outcome, implementation, rounds }: FixResult): number {
  if (outcome === 'Clean') return 0;
  if (outcome === 'IntegrationPending') return 1;
  const last = rounds.at(-1);
  if (last?.review.outcome === 'blocked') return 2;
  // A fixer who changes nothing disagrees with the reviewers, and only a person can settle that.
  const reason = (last ? last.fix : implementation)?.reason;
  return outcome === 'MaxRoundsReached' || reason === 'blocked' || (last && reason === 'no-change') ? 3 : 1;
}
