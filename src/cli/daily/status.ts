import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { wantsColor } from '../../views/color.ts';
import { ReportingCommand } from '../command.ts';

export class StatusCommand extends ReportingCommand {
  static override paths = [['status']];
  static override usage = Command.Usage({
    category: 'Daily',
    description: 'Show all that waits for you, most urgent first',
    details: `
      Questions in full, failures, commits that need a look, finished branches, held patches, parked deliveries, and
      Runs that were interrupted or are live. Each has one next command.

      An item leaves the list when it is merged, applied, answered or dismissed.
    `,
    examples: [
      ['See what is waiting', '$0 status'],
      ['Drop an item from the list', '$0 status --dismiss k3x9ab'],
    ],
  });

  dismiss = Option.Array('--dismiss', [], { description: 'Drop this item from the list; its work is left alone' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { openProject } = await import('../../engine/project.ts');
    const { dismissItems, readStatus } = await import('../../workflows/status/status.ts');
    const { dismissedView, itemDocument, statusDocument, statusView } = await import('../../views/status.ts');
    const project = await openProject(invocation);
    if (this.dismiss.length > 0) {
      const items = await dismissItems(project, this.dismiss, invocation);
      this.report({ schema: 'roundfix/status-dismiss/v1', items: items.map(itemDocument) }, () => dismissedView(items));
      return 0;
    }
    const items = await readStatus(project, invocation);
    const chalk = wantsColor(invocation.env, this.context.stdout) && new (await import('chalk')).Chalk({ level: 1 });
    this.reportAsIs(statusDocument(items), () =>
      statusView(items, (style, text) => (chalk ? chalk[style](text) : text)),
    );
    return 0;
  }
}
