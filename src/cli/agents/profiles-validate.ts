import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class ProfilesValidateCommand extends ReportingCommand {
  static override paths = [['profiles', 'validate']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Prove each model and effort against what its agent advertises',
    details: 'Opens one throwaway session for each distinct selection, and sends no prompt. Exits 2 if one fails.',
    examples: [['Prove every profile', '$0 profiles validate']],
  });

  category = Option.String('--category', { description: 'Prove only this one: general, a Task type, qa or review' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { openProofSetting, validateProfiles } = await import('../../workflows/setup/profiles/show.ts');
    const { proofRecords, proofsView } = await import('../../views/profiles.ts');
    const proofs = await validateProfiles(await openProofSetting(invocation), this.category);
    const ok = proofs.every(({ status }) => status === 'ok');
    this.report({ schema: 'roundfix/profiles-validate/v1', ok, proofs: proofRecords(proofs) }, () =>
      proofsView(proofs),
    );
    return ok ? 0 : 2;
  }
}
