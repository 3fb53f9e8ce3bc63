import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import type { RoundfixError } from '../../system/errors.ts';
import { ReviewingCommand } from './reviewing-command.ts';

export class ReviewCommand extends ReviewingCommand {
  static override paths = [['review']];
  static override usage = Command.Usage({
    category: 'Review and TDD',
    description: 'Have several agents review this branch',
    details: `
      Reviewers read the branch, uncommitted changes included, at the same time and each in a throwaway workspace. Only
      an unconditional approval from all of them approves. Exit 0 is approved, 1 is findings, and 2 is no verdict.

      With --fix, an agent fixes the findings, the repository check judges the fix, and the same reviewers look again.
      After review.max_rounds it stops with exit 3.
    `,
    examples: [
      ['Review with every installed agent', '$0 review'],
      ['Review the last commit with two of them', '$0 review --base HEAD~1 --reviewers claude,codex'],
      ['Fix what they find, until they approve', '$0 review --fix --agent codex --reviewers claude,gemini'],
    ],
  });

  base = Option.String('--base', { description: 'What the branch is compared with; by default, the default branch' });
  fix = Option.Boolean('--fix', false, { description: 'Fix the findings and review again' });

  /** Exit 1 means findings, so a review that broke off must not use it. */
  protected override exitCodeFor(error: RoundfixError): number {
    return this.fix || error.kind === 'interrupted' ? super.exitCodeFor(error) : 2;
  }

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { base, reviewerNames: reviewers } = this;
    if (this.fix) return this.reviewAndFix({ base }, invocation);
    const { reviewCheckout } = await import('../../workflows/review/review.ts');
    const { reviewDocument, reviewView } = await import('../../views/review.ts');
    const result = await reviewCheckout({ base, reviewers }, invocation);
    this.report(reviewDocument(result), () => reviewView(result));
    this.next = result.next;
    return result.outcome === 'findings' ? 1 : result.outcome === 'blocked' ? 2 : 0;
  }
}
