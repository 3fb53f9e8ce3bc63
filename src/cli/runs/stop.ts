import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class StopCommand extends ReportingCommand {
  static override paths = [['stop']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: 'Stop a Run once the work in hand has settled, or at once',
    details: 'Either way its work is kept, and the command that started it continues it.',
    examples: [
      ['Let the current Tasks finish, and start no more', '$0 stop --spec search'],
      ['End it now, with every process that it started', '$0 stop <run-id> --force'],
    ],
  });

  operand = Option.String({ name: 'run-id', required: false });
  runId = Option.String('--run-id,--run', { description: 'The Run, by its id' });
  spec = Option.String('--spec', { description: 'The active Run of this Spec' });
  pr = Option.String('--pr', { description: 'The active Run of this pull request' });
  headBranch = Option.String('--head-branch', { description: 'The active Run that lands on this branch' });
  headRepo = Option.String('--head-repo', { hidden: true });
  force = Option.Boolean('--force', false, { description: 'End it now, and prove that its processes are gone' });
  ownerIsGone = Option.Boolean('--owner-identity-unreadable', false, {
    description: 'With --force: take your word that an owner on another host is gone',
  });

  protected async perform(invocation: Invocation): Promise<number> {
    const { selectRun } = await import('../../workflows/runs/select-run.ts');
    const { stopRun } = await import('../../workflows/runs/stop.ts');
    const { runDocument } = await import('../../views/run-list.ts');
    const { stopView } = await import('../../views/stop.ts');
    const { spec, pr, headRepo, headBranch, force, ownerIsGone } = this;
    const run = await selectRun(invocation, { ids: [this.operand, this.runId], spec, pr, headRepo, headBranch });
    const result = await stopRun(invocation, run, { force, ownerIsGone });
    this.report({ schema: 'roundfix/stop/v1', action: result.action, ...runDocument(result.run) }, () =>
      stopView(result),
    );
    return 0;
  }
}
