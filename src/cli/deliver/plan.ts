import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class DeliverPlanCommand extends ReportingCommand {
  static override paths = [['deliver', 'plan']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: 'Say which Specs could be delivered, and what blocks the others',
    details: 'It reads what is committed, and changes nothing. It exits 1 if any Spec is blocked.',
    examples: [['Plan every active Spec', '$0 deliver plan']],
  });

  slugs = Option.Rest({ name: 'slug' });
  noMerge = Option.Boolean('--no-merge', false, { description: 'Do not ask for the authority to merge' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { planDelivery } = await import('../../workflows/deliver/plan.ts');
    const { planDocument, planView } = await import('../../views/delivery.ts');
    const plan = planDocument(await planDelivery(invocation, this.slugs, !this.noMerge));
    this.report(plan, () => planView(plan));
    return plan.specs.some(({ verdict }) => verdict === 'blocked') ? 1 : 0;
  }
}
