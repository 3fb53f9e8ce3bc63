import { resolve } from 'node:path';
import { Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { BaselinePlan } from '../../workflows/setup/baseline/plan.ts';
import { ReportingCommand } from '../command.ts';

/** What the `baseline` commands share. */
export abstract class BaselineFamilyCommand extends ReportingCommand {
  repo = Option.String('--repo', '.', { description: 'Work on the repository at this path' });

  protected abstract performIn(invocation: Invocation): Promise<number>;

  protected perform(invocation: Invocation): Promise<number> {
    return this.performIn({ ...invocation, cwd: resolve(invocation.cwd, this.repo) });
  }

  /** Applies the plan under the digest that was confirmed. Without one it shows the plan, and asks if it can. */
  protected async apply(invocation: Invocation, plan: BaselinePlan, confirmed: string | undefined): Promise<number> {
    const { applyBaseline } = await import('../../workflows/setup/baseline/apply.ts');
    const { baselineResultView } = await import('../../views/baseline.ts');
    if (confirmed === undefined && plan.changes.length > 0) await this.confirm(plan);
    const result = await applyBaseline(invocation, plan, confirmed ?? plan.planDigest);
    this.report(result, () => baselineResultView(result));
    return 0;
  }

  private async confirm(plan: BaselinePlan): Promise<void> {
    const { baselinePlanView } = await import('../../views/baseline.ts');
    const { askYesOrNo, canAsk } = await import('../../views/ask.ts');
    this.report(plan, () => baselinePlanView(plan));
    if (!this.wantsJson && canAsk(this.context) && (await askYesOrNo(this.context, 'Apply this plan?'))) return;
    throw new RoundfixError('needs-person', 'the plan was not confirmed, so nothing was changed', {
      hint: `Run the same command with --confirm-plan ${plan.planDigest}`,
    });
  }
}
