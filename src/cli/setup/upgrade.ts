import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class UpgradeCommand extends ReportingCommand {
  static override paths = [['upgrade']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Upgrade from the git repository that this copy came from',
    details: `
      It takes the highest version tag, or the default branch where there is no tag, and never goes back. The package
      named roundfix on npm is another program, and is never used.
    `,
    examples: [
      ['See whether there is a newer version', '$0 upgrade --check'],
      ['Install it', '$0 upgrade'],
    ],
  });

  check = Option.Boolean('--check', false, { description: 'Only say whether there is a newer version' });
  from = Option.String('--from', { description: 'Use this git repository instead' });

  protected async perform(invocation: Invocation): Promise<number> {
    // Both are loaded first, because an upgrade replaces the files that they are in.
    const { upgrade } = await import('../../workflows/upgrade/upgrade.ts');
    const { upgradeView } = await import('../../views/upgrade.ts');
    const report = await upgrade(invocation, this);
    this.report(report, () => upgradeView(report));
    return 0;
  }
}
