import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class ProfilesShowCommand extends ReportingCommand {
  static override paths = [['profiles', 'show']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Show which agent, model and effort does each category of work',
    examples: [['Who does frontend Tasks?', '$0 profiles show --category frontend']],
  });

  category = Option.String('--category', { description: 'Show only this one: general, a Task type, qa or review' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { effectiveProfiles, openProofSetting } = await import('../../workflows/setup/profiles/show.ts');
    const { profilesDocument, profilesView } = await import('../../views/profiles.ts');
    const profiles = effectiveProfiles(await openProofSetting(invocation), this.category);
    this.report(profilesDocument(profiles), () => profilesView(profiles));
    return 0;
  }
}
