import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { BaselineFamilyCommand } from './baseline-command.ts';

export class BaselineCommand extends BaselineFamilyCommand {
  static override paths = [['baseline']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Install guidance for agents in AGENTS.md and docs/agents/',
    details:
      'It shows its plan first, and writes only between its own markers. Exit 3 means that the plan awaits confirmation.',
    examples: [['Preview, then confirm', '$0 baseline']],
  });

  profile = Option.String('--profile', { description: 'The profile; by default the one in use, or standard' });
  decisions = Option.Array('--decision', { description: 'name=value, to fill a placeholder; may be repeated' });
  yes = Option.Boolean('-y,--yes', false, { description: 'Apply without asking' });
  confirmPlan = Option.String('--confirm-plan', { description: 'Apply only if the plan has this digest' });

  protected async performIn(invocation: Invocation): Promise<number> {
    const { planBaseline } = await import('../../workflows/setup/baseline/plan.ts');
    const plan = await planBaseline(invocation, this);
    return this.apply(invocation, plan, this.confirmPlan ?? (this.yes ? plan.planDigest : undefined));
  }
}
