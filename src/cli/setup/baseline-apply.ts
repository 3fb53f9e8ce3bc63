import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { BaselineFamilyCommand } from './baseline-command.ts';

export class BaselineApplyCommand extends BaselineFamilyCommand {
  static override paths = [['baseline', 'apply']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Apply a saved baseline plan, unless it has gone stale',
    examples: [['Apply what was reviewed', '$0 baseline apply --plan plan.json --confirm-plan <digest>']],
  });

  plan = Option.String('--plan', { required: true, description: 'A file written by `baseline plan --json`' });
  confirmPlan = Option.String('--confirm-plan', { required: true, description: "That plan's digest" });

  protected async performIn(invocation: Invocation): Promise<number> {
    const { readPlan } = await import('../../workflows/setup/baseline/apply.ts');
    return this.apply(invocation, readPlan(this.context.cwd, this.plan), this.confirmPlan);
  }
}
