import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { isTerminal } from '../../views/color.ts';
import { ReportingCommand } from '../command.ts';

export class RunsDiffCommand extends ReportingCommand {
  static override paths = [['runs', 'diff']];
  static override usage = ReportingCommand.Usage({
    category: 'Runs',
    description: 'Show work that was kept and did not land',
    details: 'Into a pipe or a file, the output is a patch that `git apply` reads.',
    examples: [
      ["A failed Task's newest work", '$0 runs diff --spec search --task task_02'],
      ['The files that one Run left changed', '$0 runs diff last --stat'],
    ],
  });

  runId = Option.String({ name: 'run-id', required: false });
  item = Option.String({ name: 'task', required: false });
  spec = Option.String('--spec', { description: "This Spec's kept work, whichever Run left it" });
  task = Option.String('--task', { description: 'Only this Task; with a Run id, its commit if it landed' });
  stat = Option.Boolean('--stat', false, { description: 'List the files, with their counts of lines' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { findDiffs } = await import('../../workflows/runs/diff.ts');
    const { joinPatches, patchView } = await import('../../views/patch.ts');
    const forPeople = this.wantsJson || isTerminal(this.context.stdout);
    const form = this.stat ? 'stat' : forPeople ? 'text' : 'binary';
    const diffs = await findDiffs(invocation, {
      runId: this.runId,
      spec: this.spec,
      task: this.task ?? this.item,
      form,
    });
    if (forPeople) {
      const items = [...diffs].map(([item, patch]) => ({ item, patch: patch.toString() }));
      const text = (): string => patchView(joinPatches(diffs).toString(), this.context);
      this.reportAsIs({ schema: 'roundfix/runs-diff/v1', items }, text);
    } else await this.printAndWait(joinPatches(diffs));
    if (diffs.size === 0) this.note('No kept work.');
    return 0;
  }
}
