import { Command } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class DeliverStopCommand extends ReportingCommand {
  static override paths = [['deliver', 'stop']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: "End the Delivery Queue's owner, and keep its work for `deliver resume`",
    examples: [['Stop the queue', '$0 deliver stop']],
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const pid = await (await import('../../workflows/deliver/owner.ts')).stopOwner(invocation);
    const line = pid ? `Stopped Delivery Queue owner PID ${pid}.` : 'Delivery Queue owner is not running.';
    this.report({ schema: 'roundfix/deliver-stop/v1', stoppedPid: pid ?? null }, () => line);
    return 0;
  }
}
