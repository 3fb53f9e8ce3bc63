import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class RunsCausesCommand extends ReportingCommand {
  static override paths = [['runs', 'causes']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: 'Group failed Verifications by class and signature, and name the repeats',
    examples: [['What went wrong in March', '$0 runs causes --since 2026-03-01 --until 2026-04-01']],
  });

  since = Option.String('--since', { description: 'Runs begun on or after this UTC date, as YYYY-MM-DD' });
  until = Option.String('--until', { description: 'Runs begun before this UTC date' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { findCauses } = await import('../../workflows/runs/causes.ts');
    const { causesDocument, causesView } = await import('../../views/run-causes.ts');
    const causes = await findCauses(invocation, { since: this.since, until: this.until });
    this.report(causesDocument(causes), () => causesView(causes));
    return causes.complete ? 0 : 1;
  }
}
