import { Option } from 'clipanion';
import type { RunInvocation } from '../../engine/run.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { FailedTask } from '../../workflows/implement/settle/failed-task.ts';
import { RunCommand } from '../run-command.ts';

export class SettleCommand extends RunCommand {
  static override paths = [['settle']];
  static override usage = RunCommand.Usage({
    category: 'Specs',
    description: "Judge a failed Task's kept work, mended by you or not, and land it",
    details: 'No agent is called, and no check can be skipped. `roundfix runs diff` shows the kept work.',
    examples: [
      ['Get a folder in which to mend it', '$0 settle --spec search --task task_02 --open'],
      ['Judge it, and land it if it passes', '$0 settle --spec search --task task_02'],
    ],
  });

  spec = Option.String('--spec', { required: true, description: "The Spec's slug or folder" });
  task = Option.String('--task', { required: true, description: "The Task's id" });
  open = Option.Boolean('--open', false, { description: 'Print a folder that holds the kept work, for you to edit' });
  discard = Option.Boolean('--discard', false, { description: 'Throw away that folder, with your edits in it' });
  checkout = Option.Boolean('--checkout', false, { description: "Settle the checkout's uncommitted edits instead" });
  acceptTestChanges = Option.Boolean('--accept-test-changes', false, {
    description: 'Permit changes to existing tests',
  });
  allowRed = Option.Boolean('--allow-red', false, {
    description: 'Settle on a red repository, which must get no worse',
  });
  branch = Option.String('--branch', { description: 'Land on this branch, and leave the checkout alone' });

  protected async conduct(invocation: RunInvocation): Promise<number> {
    if ([this.open, this.discard, this.checkout].filter(Boolean).length > 1) {
      throw new RoundfixError('usage', '--open, --discard and --checkout do not go together', { hint: 'Pass one.' });
    }
    if (invocation.env.ROUNDFIX_RUN_ID) {
      throw new RoundfixError(
        'preflight',
        'settling is for a person, and this is inside a Run (ROUNDFIX_RUN_ID is set)',
        {
          hint: 'Do the assigned work, and leave the rest to that Run.',
        },
      );
    }
    const { spec, task, branch, allowRed, acceptTestChanges } = this;
    const { findTask } = await import('../../workflows/implement/settle/failed-task.ts');
    const failed = await findTask(invocation, { spec, task, branch, allowRed, acceptTestChanges });
    if (this.open || this.discard) return this.handleFolder(failed);

    const { settle } = await import('../../workflows/implement/settle/settle.ts');
    const { settleView } = await import('../../views/settle.ts');
    const result = await settle(failed, this.checkout);
    this.report({ schema: 'roundfix/settle/v1', ...result }, () => settleView(result));
    this.next = result.next;
    return result.outcome === 'Clean' ? 0 : 1;
  }

  private async handleFolder(failed: FailedTask): Promise<number> {
    const { openTask } = await import('../../workflows/implement/settle/open.ts');
    const folder = this.open ? await openTask(failed) : await failed.folder.close();
    const closed = folder ? `discarded ${folder}` : `no folder is open for ${failed.task.id}`;
    const document = {
      schema: 'roundfix/settle-folder/v1',
      task: failed.task.id,
      folder: folder ?? null,
      open: this.open,
    };
    this.report(document, () => (this.open ? `${folder}` : closed));
    if (this.open) this.note(`next: Edit it there, then run \`${failed.folder.command}\`.`);
    return 0;
  }
}
