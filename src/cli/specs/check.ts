import { Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

const STAGES = ['prd', 'techspec', 'tasks'] as const;

export class SpecCheckCommand extends ReportingCommand {
  static override paths = [['spec', 'check']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: 'Find what would keep a Spec from working, before an agent is paid',
    examples: [
      ['Check every active Spec', '$0 spec check'],
      ['Also prove that the commands fail today', '$0 spec check user-auth --run-verification'],
    ],
  });

  slugs = Option.Rest({ name: 'slug' });
  stage = Option.String('--stage', 'tasks', { description: 'How far the Spec is written: prd, techspec or tasks' });
  strict = Option.Boolean('--strict', false, { description: 'Count gaps as errors' });
  runVerification = Option.Boolean('--run-verification', false, {
    description: 'Run each command in a workspace at HEAD',
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const stage = STAGES.find((known) => known === this.stage);
    if (!stage)
      throw new RoundfixError('usage', `unknown stage "${this.stage}"`, {
        hint: 'Use --stage prd, techspec or tasks.',
      });
    const { checkSpecs, passes } = await import('../../workflows/specs/check/check.ts');
    const { specCheckDocument, specCheckView } = await import('../../views/spec-check.ts');
    const { slugs: names, strict, runVerification } = this;
    const checks = await checkSpecs(invocation, { names, stage, strict, runVerification });
    if (checks.length === 0) this.note('No Specs found. Start one with `roundfix spec new <slug>`.');
    for (const check of checks) this.report(specCheckDocument(check), () => specCheckView(check));
    return checks.every(passes) ? 0 : 1;
  }
}
