import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class SpecListCommand extends ReportingCommand {
  static override paths = [['spec', 'list']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: 'List the Specs and how far each has come',
    examples: [
      ['List the active Specs', '$0 spec list'],
      ['Include the archive', '$0 spec list --all'],
    ],
  });

  all = Option.Boolean('--all', false, { description: 'Include archived Specs' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { listSpecs } = await import('../../workflows/specs/list.ts');
    const { specListView } = await import('../../views/spec-show.ts');
    const specs = await listSpecs(invocation, this.all);
    this.report({ schema: 'roundfix-spec-list/v1', specs }, () => specListView(specs));
    return 0;
  }
}
