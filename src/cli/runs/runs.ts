import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { RoundfixCommand } from '../command.ts';
import { AttachCommand } from './attach.ts';

export class RunsCommand extends AttachCommand {
  static override paths = [['runs']];
  static override usage = RoundfixCommand.Usage({
    category: 'Runs',
    description: 'Pick a Run on a terminal, and watch or replay it',
    examples: [['Choose from the Runs of this repository', '$0 runs']],
  });

  protected override perform(invocation: Invocation): Promise<number> {
    if (this.operand === undefined || /^(run_|last$|[a-z\d]{6}$)/.test(this.operand)) return super.perform(invocation);
    throw new RoundfixError('usage', `unknown command "runs ${this.operand}"`, {
      hint: 'roundfix runs [list|show|diff|causes]',
    });
  }
}
