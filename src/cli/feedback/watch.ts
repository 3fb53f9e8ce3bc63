import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { wholeNumber } from '../flag-values.ts';
import { FixingCommand } from './fixing-command.ts';
import { targetRequest } from './target-flags.ts';

export class WatchCommand extends FixingCommand {
  static override paths = [['watch']];
  static override usage = Command.Usage({
    category: 'Pull requests',
    description: "Resolve a pull request's findings, Round after Round, until its review is clean",
    details: `
      It waits for the review of the current head, resolves what that found, pushes, and waits again. It ends Clean only
      with evidence that the newest head was reviewed. A review that was skipped, paused or rate-limited, or that never
      came after a push, exits 3.
    `,
    examples: [
      ['Go on until nothing is open', '$0 watch --pr 12 --until-clean'],
      ["Follow Copilot's reviews in the background", '$0 watch --pr 12 --source copilot --max-rounds 3 --detach'],
    ],
  });

  untilClean = Option.Boolean('--until-clean', { description: 'Go on after the first Round; on by default' });
  maxRounds = Option.String('--max-rounds', { description: 'The most Rounds to work on' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const maxRounds = this.maxRounds === undefined ? undefined : wholeNumber('--max-rounds', this.maxRounds);
    const request = { ...targetRequest(this), hold: this.hold, untilClean: this.untilClean, maxRounds };
    const { watchFeedback } = await import('../../workflows/feedback/watch.ts');
    return this.conclude('watch', await watchFeedback(invocation, request));
  }
}
