import { Command, Option } from 'clipanion';
import type { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { errorView } from '../../views/error.ts';
import { ReportingCommand } from '../command.ts';

export class DeliverRetryCommand extends ReportingCommand {
  static override paths = [['deliver', 'retry']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: 'Put a parked Spec back in the queue, for `deliver resume` to take on',
    examples: [['Retry one Spec', '$0 deliver retry search']],
  });

  slug = Option.String({ name: 'slug' });

  override fail(error: RoundfixError): number {
    if (error.kind === 'interrupted') return super.fail(error);
    this.context.stderr.write(errorView(error, false).replace(/^(Preflight failed\n)?/, 'Retry refused\n'));
    return 2;
  }

  protected async perform(invocation: Invocation): Promise<number> {
    const retried = await (await import('../../workflows/deliver/retry.ts')).retryItem(invocation, this.slug);
    const { retriedView } = await import('../../views/delivery.ts');
    this.report({ schema: 'roundfix/deliver-retry/v1', ...retried }, () => retriedView(retried));
    this.note('next: roundfix deliver resume');
    return 0;
  }
}
