import { Command, Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { BaselineFamilyCommand } from './baseline-command.ts';

export class BaselineProfileInitCommand extends BaselineFamilyCommand {
  static override paths = [['baseline', 'profile', 'init']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Start a baseline profile of your own, from the built-in one',
    examples: [['Copy it into .roundfix/templates/baseline/ours/', '$0 baseline profile init ours']],
  });

  operand = Option.String({ name: 'id', required: false });
  id = Option.String('--id', { description: "The profile's name, in place of the argument" });

  protected async performIn(invocation: Invocation): Promise<number> {
    const id = this.operand ?? this.id;
    if (id === undefined || (this.id ?? id) !== id)
      throw new RoundfixError('usage', 'give the profile one name', { hint: 'roundfix baseline profile init <id>' });
    const { startProfile } = await import('../../workflows/setup/baseline/own-profile.ts');
    const { baselineProfileView } = await import('../../views/baseline.ts');
    const profile = await startProfile(invocation, id);
    const next = `Next: edit those files, then run \`roundfix baseline --profile ${profile.id}\``;
    this.report(
      { schema: 'roundfix/baseline-profile/v1', ...profile },
      () => `${baselineProfileView(profile)}\n${next}`,
    );
    return 0;
  }
}
