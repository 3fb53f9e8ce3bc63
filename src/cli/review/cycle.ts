import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import { ReviewingCommand } from './reviewing-command.ts';

export class CycleCommand extends ReviewingCommand {
  static override paths = [['cycle']];
  static override usage = Command.Usage({
    category: 'Review and TDD',
    description: 'Implement a request, then review and fix it until it is approved',
    details: `
      One agent implements the request, and the repository check judges its work. Then come the rounds of
      \`review --fix\`. On the default branch, a new branch is made first. The same command continues after a stop.
    `,
    examples: [['Build and review', '$0 cycle "Add a --limit flag to search" --agent codex --reviewers claude,gemini']],
  });

  request = Option.String({ name: 'request' });
  base = Option.String('--base', { description: 'What the branch is compared with; by default, the default branch' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const request = this.request.trim();
    if (request !== '') return this.reviewAndFix({ request, base: this.base }, invocation);
    throw new RoundfixError('usage', 'the request is empty', {
      hint: 'Say what to build: roundfix cycle "<request>".',
    });
  }
}
