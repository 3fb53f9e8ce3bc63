import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class GcCommand extends ReportingCommand {
  static override paths = [['gc']];
  static override usage = ReportingCommand.Usage({
    category: 'Storage',
    description: "Reclaim agents' raw output, expired Runs and rejected patches, idle workspaces and repair copies",
    details: 'It never removes what belongs to a live Run, or the only copy of any work.',
    examples: [['See what would go', '$0 gc --dry-run']],
  });

  dryRun = Option.Boolean('--dry-run', false, { description: 'Print the plan, and remove nothing' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { collectGarbage, hasFailures } = await import('../../workflows/runs/storage/gc.ts');
    const { gcDocument, gcView } = await import('../../views/gc.ts');
    const apply = !this.dryRun;
    const plans = await collectGarbage(invocation, { apply, everywhere: false });
    for (const plan of plans) this.report(gcDocument(plan, apply), () => gcView(plan, apply));
    return hasFailures(plans) ? 1 : 0;
  }
}
