import { Command, Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import type { RoundfixError } from '../../system/errors.ts';
import { errorView } from '../../views/error.ts';
import { OwnerCommand } from './owner-command.ts';

export class DeliverRetryCommand extends OwnerCommand {
  static override paths = [['deliver', 'retry']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: 'Put a parked Spec back in the queue',
    details: `
      The live owner takes it on, or else a new one is started in the background. A queue that was begun with
      --foreground gets no such owner: pass --foreground here too, or run \`deliver resume\`.
    `,
    examples: [['Retry one Spec', '$0 deliver retry search']],
  });

  slug = Option.String({ name: 'slug' });

  private isRecorded = false;

  override fail(error: RoundfixError): number {
    if (this.isRecorded || error.kind === 'interrupted') return super.fail(error);
    this.context.stderr.write(errorView(error, false).replace(/^(Preflight failed\n)?/, 'Retry refused\n'));
    return this.exitCodeFor(error);
  }

  protected async conduct(invocation: RunInvocation): Promise<number> {
    const { retryItem } = await import('../../workflows/deliver/retry.ts');
    const { worksInBackground } = await import('../../workflows/deliver/owner.ts');
    const { retriedView } = await import('../../views/delivery.ts');
    const retried = await retryItem(invocation, this.slug);
    this.isRecorded = true;
    const [fields, text] = [{ schema: 'roundfix/deliver-retry/v1', ...retried }, retriedView(retried)];
    if (this.foreground || (await worksInBackground(invocation))) return this.own(invocation, { fields, text });
    this.report(fields, () => text);
    this.note('next: roundfix deliver resume');
    return 0;
  }
}
