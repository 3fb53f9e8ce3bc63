import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { inertJson } from '../../views/ci-commands.ts';
import { ReportingCommand } from '../command.ts';

export class EventsCommand extends ReportingCommand {
  static override paths = [['events']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: "Print a Run's events as JSON lines, for a script or a supervisor",
    details: 'Each line is a `roundfix-events/v1` record. A Run whose owner died ends with the outcome Failed.',
    examples: [['Wait for a Run to end', '$0 events <run-id> --follow --filter outcome']],
  });

  // The stream is JSON whichever way it is asked for.
  override json = Option.Boolean('--json', false, { hidden: true });
  override format = Option.String('--format', 'json', { hidden: true });
  runId = Option.String({ name: 'run-id' });
  follow = Option.Boolean('--follow,-f', false, { description: 'Keep printing until the Run ends' });
  filter = Option.String('--filter', {
    description:
      'Only these categories, joined by commas: task-status, batch, verification, outcome, agent-selection, usage',
  });

  protected override get formats(): string[] {
    return ['json'];
  }

  protected async perform(invocation: Invocation): Promise<number> {
    const { replay } = await import('../../workflows/runs/replay.ts');
    const { EventStream, parseFilter } = await import('../../views/event-stream.ts');
    const wanted = parseFilter(this.filter);
    const { id, files, pages } = await replay(invocation, this.runId, this.follow);
    const stream = new EventStream(id, files, wanted);
    for await (const page of pages) {
      if (!(await this.printAndWait(page.map((record) => inertJson(stream.line(record))).join('')))) break;
    }
    return 0;
  }
}
