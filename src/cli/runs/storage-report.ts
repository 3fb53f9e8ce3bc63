import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class StorageReportCommand extends ReportingCommand {
  static override paths = [['storage', 'report']];
  static override usage = ReportingCommand.Usage({
    category: 'Storage',
    description: 'Show the disk that Runs and workspaces take in every repository, and what gc would free',
    examples: [['From any folder', '$0 storage report']],
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const { reportStorage } = await import('../../workflows/runs/storage/report.ts');
    const { storageReportView } = await import('../../views/storage-report.ts');
    const repositories = await reportStorage(invocation);
    this.report({ schema: 'roundfix/storage-report/v1', repositories }, () => storageReportView(repositories));
    return 0;
  }
}
