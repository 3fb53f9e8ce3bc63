import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class GcSanitizeCommand extends ReportingCommand {
  static override paths = [['gc', 'sanitize']];
  static override usage = ReportingCommand.Usage({
    category: 'Storage',
    description: 'Do what gc does in every repository that has had a Run',
    examples: [['Preview it', '$0 gc sanitize']],
  });

  apply = Option.Boolean('--apply', false, { description: 'Remove what the preview lists' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { collectGarbage, hasFailures } = await import('../../workflows/runs/storage/gc.ts');
    const { gcDocument, gcViewByRepository } = await import('../../views/gc.ts');
    const plans = await collectGarbage(invocation, { apply: this.apply, everywhere: true });
    const repositories = plans.map((plan) => gcDocument(plan, this.apply));
    this.report({ schema: 'roundfix/gc-sanitize/v1', repositories }, () => gcViewByRepository(plans, this.apply));
    return hasFailures(plans) ? 1 : 0;
  }
}
