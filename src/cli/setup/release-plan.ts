import { Command, Option } from 'clipanion';
import type { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class ReleasePlanCommand extends ReportingCommand {
  static override paths = [['release', 'plan']];
  static override usage = Command.Usage({
    category: 'Delivery',
    description: 'Propose the next version from the commits since the last one',
    details: `
      Nothing is tagged or written. Exit 0 means a patch release or none, 3 that a person must approve the version or
      classify some commits, and 2 an error.
    `,
    examples: [
      ['Plan from the highest version tag', '$0 release plan'],
      ['Classify commits whose messages say nothing', '$0 release plan --impact patch --reason "Only refactoring"'],
    ],
  });

  from = Option.String('--from', { description: 'The tag of the last release; by default the highest version' });
  to = Option.String('--to', { description: 'What would be released; by default HEAD' });
  impact = Option.String('--impact', { description: 'Your own classification: none, patch, minor or major' });
  reason = Option.String('--reason', { description: 'Why that impact is right' });
  resetTo = Option.String('--reset-to', {
    description: 'List the tags and GitHub Releases in the way of this version',
  });

  protected async perform(invocation: Invocation): Promise<number> {
    if (this.resetTo !== undefined) return this.planReset(invocation, this.resetTo);
    const { planRelease } = await import('../../workflows/release/plan.ts');
    const { releasePlanView } = await import('../../views/release-plan.ts');
    const plan = await planRelease(invocation, this);
    this.report(plan, () => releasePlanView(plan));
    return plan.state === 'ready' || plan.state === 'no_release' ? 0 : 3;
  }

  private async planReset(invocation: Invocation, version: string): Promise<number> {
    const { planReset } = await import('../../workflows/release/reset.ts');
    const { resetPlanView } = await import('../../views/release-plan.ts');
    const plan = await planReset(invocation, version, this);
    this.report(plan, () => resetPlanView(plan));
    return 3;
  }

  protected override exitCodeFor(error: RoundfixError): number {
    return error.kind === 'interrupted' ? super.exitCodeFor(error) : 2;
  }
}
