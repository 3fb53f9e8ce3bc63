import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class ReopenCommand extends ReportingCommand {
  static override paths = [['reopen']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: 'Return a stale QA gate to pending',
    examples: [['After adding a corrective Task', '$0 reopen --spec user-auth']],
  });

  spec = Option.String('--spec', { required: true, description: 'The Spec whose gate is stale' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { reopenGate } = await import('../../workflows/specs/reopen.ts');
    const reopened = await reopenGate(invocation, this.spec);
    this.report(
      { schema: 'roundfix-reopen/v1', ...reopened },
      () => `reopened ${reopened.task} pending — invalidated ${reopened.report}`,
    );
    return 0;
  }
}
