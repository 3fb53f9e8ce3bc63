import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class WindowShowCommand extends ReportingCommand {
  static override paths = [['window', 'show']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: 'Show the Run Window, and the time that is left',
    examples: [['See whether a Run may start', '$0 window show']],
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const { showWindow } = await import('../../workflows/runs/window.ts');
    const { windowDocument, windowView } = await import('../../views/run-window.ts');
    const window = await showWindow(invocation);
    this.report(windowDocument(window), () => windowView(window));
    return 0;
  }
}
