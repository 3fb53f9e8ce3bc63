import { Command } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { OwnerCommand } from './owner-command.ts';

export class DeliverResumeCommand extends OwnerCommand {
  static override paths = [['deliver', 'resume']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: 'Continue the Delivery Queue after a stop or a crash',
    details: 'What was recorded but may not have happened is compared with GitHub first, so nothing is done twice.',
    examples: [['Continue in the background', '$0 deliver resume']],
  });

  protected conduct(invocation: RunInvocation): Promise<number> {
    return this.own(invocation);
  }
}
