import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { BaselineFamilyCommand } from './baseline-command.ts';

export class BaselineProfileShowCommand extends BaselineFamilyCommand {
  static override paths = [
    ['baseline', 'profile', 'show'],
    ['baseline', 'profile', 'validate'],
  ];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Validate a baseline profile, and show its files and decisions',
    details: '`baseline profile validate` is another name for it. Exit 2 means that the profile cannot be used.',
    examples: [['See the profile in use', '$0 baseline profile show']],
  });

  id = Option.String({ name: 'id', required: false });

  protected async performIn(invocation: Invocation): Promise<number> {
    const { readProfile } = await import('../../workflows/setup/baseline/own-profile.ts');
    const { baselineProfileView } = await import('../../views/baseline.ts');
    const profile = await readProfile(invocation, this.id);
    this.report({ schema: 'roundfix/baseline-profile/v1', ...profile }, () => baselineProfileView(profile));
    return 0;
  }
}
