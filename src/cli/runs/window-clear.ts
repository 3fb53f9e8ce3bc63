import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class WindowClearCommand extends ReportingCommand {
  static override paths = [['window', 'clear']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: 'Remove the Run Window',
    examples: [['Let Runs start at any time', '$0 window clear']],
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const { clearWindow } = await import('../../workflows/runs/window.ts');
    const { windowDocument, windowView } = await import('../../views/run-window.ts');
    const window = await clearWindow(invocation);
    this.report(windowDocument(window), () => windowView(window));
    return 0;
  }
}
