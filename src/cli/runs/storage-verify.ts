import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class StorageVerifyCommand extends ReportingCommand {
  static override paths = [['storage', 'verify']];
  static override usage = ReportingCommand.Usage({
    category: 'Storage',
    description: "Check every journal's hash chain",
    details: 'Exits 1 naming the first bad line of each journal that was edited or damaged.',
    examples: [['Check this repository', '$0 storage verify']],
  });

  all = Option.Boolean('--all', false, { description: 'Include the journals of other repositories' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { verifyStorage } = await import('../../workflows/runs/storage/verify.ts');
    const { verifyStorageView } = await import('../../views/storage-verify.ts');
    const journals = await verifyStorage(invocation, this.all);
    const ok = journals.every(({ broken }) => !broken);
    this.report({ schema: 'roundfix/storage-verify/v1', ok, journals }, () => verifyStorageView(journals));
    return ok ? 0 : 1;
  }
}
