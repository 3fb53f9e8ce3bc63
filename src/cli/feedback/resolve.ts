import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { wholeNumber } from '../flag-values.ts';
import { FixingCommand } from './fixing-command.ts';
import { targetRequest } from './target-flags.ts';

export class ResolveCommand extends FixingCommand {
  static override paths = [['resolve']];
  static override usage = Command.Usage({
    category: 'Pull requests',
    description: "Fix or answer a pull request's open findings, push, and reply in each thread",
    details: `
      It fetches what is open and gives it to an agent in Batches. A fix counts only if the repository check passes with
      it, and a thread is told of it only after it is pushed. Your checkout is not touched.

      After a failure, the same command goes on from where it stopped, and repeats no reply.
    `,
    examples: [
      ['Work through the open findings once', '$0 resolve --pr 12'],
      ['Get the fixes as a patch, with no push and no reply', '$0 resolve --pr 12 --hold'],
    ],
  });

  round = Option.String('--round', 'all', { description: 'Take only the issues of this Round, or all' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const round = this.round === 'all' ? undefined : wholeNumber('--round', this.round);
    const request = { ...targetRequest(this), hold: this.hold, round };
    const { resolveFeedback } = await import('../../workflows/feedback/resolve.ts');
    return this.conclude('resolve', await resolveFeedback(invocation, request));
  }
}
