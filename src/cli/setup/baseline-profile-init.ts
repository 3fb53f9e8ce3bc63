import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { BaselineFamilyCommand } from './baseline-command.ts';

export class BaselineProfileInitCommand extends BaselineFamilyCommand {
  static override paths = [['baseline', 'profile', 'init']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Start a baseline profile of your own, from the built-in one',
    examples: [['Copy it into .roundfix/templates/baseline/ours/', '$0 baseline profile init ours']],
  });

  id = Option.String({ name: 'id' });

  protected async performIn(invocation: Invocation): Promise<number> {
    const { startProfile } = await import('../../workflows/setup/baseline/own-profile.ts');
    const { baselineProfileView } = await import('../../views/baseline.ts');
    const profile = await startProfile(invocation, this.id);
    const next = `Next: edit those files, then run \`roundfix baseline --profile ${profile.id}\``;
    this.report(
      { schema: 'roundfix/baseline-profile/v1', ...profile },
      () => `${baselineProfileView(profile)}\n${next}`,
    );
    return 0;
  }
}
