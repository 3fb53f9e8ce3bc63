import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { BaselineFamilyCommand } from './baseline-command.ts';

export class BaselineUpdateCommand extends BaselineFamilyCommand {
  static override paths = [['baseline', 'update']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Refresh the baseline and the skills that this repository has',
    examples: [['After an upgrade, or a change of commands', '$0 baseline update --yes']],
  });

  yes = Option.Boolean('-y,--yes', false, { description: 'Apply without asking' });
  confirmPlan = Option.String('--confirm-plan', { description: 'Apply only if the plan has this digest' });
  skills = Option.Boolean('--skills', true, { description: 'Refresh installed skills too; --no-skills leaves them' });

  protected async performIn(invocation: Invocation): Promise<number> {
    const { planUpdate, refreshProjectSkills } = await import('../../workflows/setup/baseline/update.ts');
    const plan = await planUpdate(invocation);
    const code = await this.apply(invocation, plan, this.confirmPlan ?? (this.yes ? plan.planDigest : undefined));
    if (this.skills) await refreshProjectSkills(invocation);
    return code;
  }
}
