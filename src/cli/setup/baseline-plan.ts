import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { BaselineFamilyCommand } from './baseline-command.ts';

export class BaselinePlanCommand extends BaselineFamilyCommand {
  static override paths = [['baseline', 'plan']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Show what the baseline would change, and write nothing',
    examples: [
      ['Read the plan', '$0 baseline plan --decision branch.prefix=work/'],
      ['Keep it for `baseline apply`', '$0 baseline plan --json > plan.json'],
    ],
  });

  profile = Option.String('--profile', { description: 'The profile; by default the one in use, or standard' });
  decisions = Option.Array('--decision', { description: 'name=value, to fill a placeholder; may be repeated' });

  protected async performIn(invocation: Invocation): Promise<number> {
    const { planBaseline } = await import('../../workflows/setup/baseline/plan.ts');
    const { baselinePlanView } = await import('../../views/baseline.ts');
    const plan = await planBaseline(invocation, this);
    this.report(plan, () => baselinePlanView(plan));
    return 0;
  }
}
