import { Command } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class DeliverStatusCommand extends ReportingCommand {
  static override paths = [['deliver', 'status']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: "Show each queued Spec's stage, and what a parked one waits for",
    examples: [['See how the night went', '$0 deliver status']],
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const status = await (await import('../../workflows/deliver/status.ts')).queueStatus(invocation);
    const { statusView } = await import('../../views/delivery.ts');
    const document = { schema: 'roundfix/deliver-status/v1', ...(status ?? { queue: null, items: [] }) };
    this.report(document, () => (status ? statusView(status) : 'No Delivery Queue.'));
    return 0;
  }
}
