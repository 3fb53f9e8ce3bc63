import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class WindowSetCommand extends ReportingCommand {
  static override paths = [['window', 'set']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: 'Set the local time after which no Spec Run may start here',
    examples: [
      ['Start nothing after seven in the morning', '$0 window set 07:00'],
      ['Move it', '$0 window set 2027-01-04T09:00 --force'],
    ],
  });

  cutoff = Option.String({ name: 'cutoff' });
  force = Option.Boolean('--force', false, { description: 'Replace a window that is already set' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { setWindow } = await import('../../workflows/runs/window.ts');
    const { windowDocument, windowView } = await import('../../views/run-window.ts');
    const window = await setWindow(invocation, this.cutoff, this.force);
    this.report(windowDocument(window), () => windowView(window));
    return 0;
  }
}
