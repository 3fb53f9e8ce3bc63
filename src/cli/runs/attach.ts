import { Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { isTerminal } from '../../views/color.ts';
import { RoundfixCommand } from '../command.ts';

export class AttachCommand extends RoundfixCommand {
  static override paths = [['attach']];
  static override usage = RoundfixCommand.Usage({
    category: 'Runs',
    description: 'Replay a Run and follow it to its end, without touching it',
    details: 'Ctrl-C leaves the view, and the Run goes on. With no id, a terminal offers a choice.',
    examples: [['Watch the newest Run', '$0 attach last']],
  });

  operand = Option.String({ name: 'run-id', required: false });
  runId = Option.String('--run-id,--run', { description: 'The Run, by its id' });
  noInput = Option.Boolean('--no-input', false, { description: 'Never ask which Run' });
  agentConsole = Option.Boolean('--agent-console', true, { description: 'Show what agents read, edit and run' });

  protected async perform(invocation: Invocation): Promise<number> {
    if (this.operand !== undefined && this.runId !== undefined)
      throw new RoundfixError('usage', 'name the Run in one way only', { hint: 'roundfix attach <run-id>' });
    const runId = this.operand ?? this.runId ?? (await this.choose(invocation));
    if (runId === undefined) return 0;
    const { replay } = await import('../../workflows/runs/replay.ts');
    const { showProgress } = await import('../../views/progress.ts');
    const { RunConsole } = await import('../../views/run-console.ts');
    const { id, pages } = await replay(invocation, runId, true);
    const progress = new RunConsole(await showProgress(this.context.stdout, invocation.env), this.agentConsole);
    try {
      for await (const page of pages) {
        for (const record of page) progress.observe(record);
        if (!(await this.printAndWait(''))) break;
      }
      return 0;
    } catch (error) {
      if (!invocation.signal.aborted) throw error;
      throw new RoundfixError('interrupted', 'detached; the Run goes on', { hint: `\`roundfix stop ${id}\` ends it.` });
    } finally {
      progress.close();
    }
  }

  private async choose(invocation: Invocation): Promise<string | undefined> {
    const { askToChoose, canAsk } = await import('../../views/ask.ts');
    if (this.noInput || !canAsk(this.context) || !isTerminal(this.context.stdout)) {
      throw new RoundfixError('usage', 'a Run can only be picked on a terminal', {
        hint: 'roundfix attach <run-id>; `roundfix runs list --state all` shows the ids.',
      });
    }
    const { findRuns } = await import('../../workflows/runs/find-runs.ts');
    const { runChoices } = await import('../../views/run-list.ts');
    const { runs } = await findRuns(invocation);
    if (runs.length > 0) return askToChoose(this.context, 'Which Run?', runChoices(runs));
    this.print('No Runs found.');
    return undefined;
  }
}
