import { Command, Option } from 'clipanion';
import type { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class ReviewDisposeCommand extends ReportingCommand {
  static override paths = [['review', 'dispose']];
  static override usage = Command.Usage({
    category: 'Review and TDD',
    description: 'Record that a finding is dismissed or fixed',
    details: `
      It applies to the newest review of this branch, and prints the record as one line of JSON. Once every finding is
      dismissed, \`review\` exits 0 for that same tree. A fix makes a new tree, which is reviewed afresh.
    `,
    examples: [
      ['Dismiss a finding', '$0 review dispose F2 --dismiss --evidence "parse() rejects empty input"'],
      ['Record its fix', '$0 review dispose F1 --fixed-by HEAD'],
    ],
  });

  id = Option.String({ name: 'finding' });
  dismiss = Option.Boolean('--dismiss', false, { description: 'The finding is wrong, or does not matter' });
  evidence = Option.String('--evidence', { description: 'Why it is dismissed' });
  fixedBy = Option.String('--fixed-by', { description: 'The commit that fixes it' });

  protected override exitCodeFor(error: RoundfixError): number {
    return error.kind === 'failed' ? 2 : super.exitCodeFor(error);
  }

  protected async perform(invocation: Invocation): Promise<number> {
    const { disposeFinding } = await import('../../workflows/review/dispose.ts');
    const { id, dismiss, evidence, fixedBy } = this;
    const disposition = await disposeFinding({ id, dismiss, evidence, fixedBy }, invocation);
    this.printJson({ schema: 'roundfix/review-disposition/v1', ...disposition });
    return 0;
  }
}
