import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class MigrateCommand extends ReportingCommand {
  static override paths = [['migrate']];
  static override usage = ReportingCommand.Usage({
    category: 'Storage',
    description: 'Bring stored Runs to the format that this version writes',
    details: 'Format 1 is the only one so far, so nothing is rewritten. A journal of a newer format is exit 2.',
    examples: [['See whether this version can read them', '$0 migrate --check']],
  });

  check = Option.Boolean('--check,--dry-run', false, { description: 'Only say what would be done' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { planMigration } = await import('../../workflows/runs/storage/migrate.ts');
    const { migrationView } = await import('../../views/migration.ts');
    const plan = await planMigration(invocation);
    this.report({ schema: 'roundfix/migrate/v1', ...plan }, () => migrationView(plan, this.check));
    return 0;
  }
}
