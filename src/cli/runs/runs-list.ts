import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { isTerminal } from '../../views/color.ts';
import { ReportingCommand } from '../command.ts';

export class RunsListCommand extends ReportingCommand {
  static override paths = [['runs', 'list']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: 'List Runs, newest first',
    details: 'The columns are id, state, kind, target, agent, start, duration and branch.',
    examples: [
      ['What is running here', '$0 runs list'],
      ['Every Run of every repository', '$0 runs list --state all --limit 0 --all'],
    ],
  });

  state = Option.String('--state', 'active', { description: 'active (the default), terminal or all' });
  limit = Option.String('--limit', '20', { description: 'The most rows to print: 20 by default, 0 for all' });
  all = Option.Boolean('--all', false, { description: 'Include the Runs of other repositories' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { listRuns } = await import('../../workflows/runs/list.ts');
    const { hiddenRunsNote, latestRunsNote, runListDocument, runListView } = await import('../../views/run-list.ts');
    const list = await listRuns(invocation, { state: this.state, limit: this.limit, all: this.all });
    const latest = this.wantsJson ? undefined : latestRunsNote(list, this.all);
    // A script reads stdout for the active Runs, and must find there what it always has.
    if (latest && isTerminal(this.context.stdout)) this.print(latest);
    else {
      this.report(runListDocument(list), () => runListView(list, this.all));
      for (const text of [hiddenRunsNote(list), latest]) if (text) this.note(text);
    }
    return list.complete ? 0 : 1;
  }
}
