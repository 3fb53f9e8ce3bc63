import { Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { ReconcileMode } from '../../workflows/runs/storage/reconcile-plan.ts';
import { ReportingCommand } from '../command.ts';

export class ReconcileCommand extends ReportingCommand {
  static override paths = [['reconcile']];
  static override usage = ReportingCommand.Usage({
    category: 'Storage',
    description: 'Account for the branches and kept work that finished Runs have left',
    details: 'With no flag it only previews. Work that is nowhere else goes only with one of the two discards.',
    examples: [
      ['See what is left, and what --apply would release', '$0 reconcile'],
      ["Give up one Run's work", '$0 reconcile <run-id> --discard'],
    ],
  });

  runId = Option.String({ name: 'run-id', required: false });
  apply = Option.Boolean('--apply', false, { description: 'Release what is proven to be on its branch' });
  superseded = Option.Boolean('--discard-superseded', false, {
    description: 'Also drop tries at Tasks that were since tried again, or completed another way',
  });
  discard = Option.Boolean('--discard', false, { description: 'Drop all that the named Run has left' });
  carryForward = Option.Boolean('--carry-forward', false, {
    description: "Fast-forward the named Run's branch to the commits that it landed",
  });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Only preview what the other flag would do' });

  protected async perform(invocation: Invocation): Promise<number> {
    const mode = this.mode();
    const { reconcile } = await import('../../workflows/runs/storage/reconcile.ts');
    const { reconcileDocument, reconcileView } = await import('../../views/reconcile.ts');
    const result = await reconcile(invocation, {
      mode: mode ?? 'apply',
      isPreview: this.dryRun || !mode,
      named: this.runId,
    });
    this.report(reconcileDocument(result), () => reconcileView(result));
    const wasAskedFor = mode === 'discard' || mode === 'carry-forward';
    return result.steps.some(({ failure, refusal }) => failure || (refusal && wasAskedFor)) ? 1 : 0;
  }

  private mode(): ReconcileMode | undefined {
    const flags = [
      this.apply && 'apply',
      this.superseded && 'discard-superseded',
      this.discard && 'discard',
      this.carryForward && 'carry-forward',
    ] as const;
    const [mode, other] = flags.filter((flag) => flag !== false);
    const hint = 'roundfix reconcile [run-id] [--apply | --discard-superseded | --discard | --carry-forward]';
    if (other) throw new RoundfixError('usage', `--${mode} and --${other} do not go together`, { hint });
    if (this.runId === undefined && (this.discard || this.carryForward))
      throw new RoundfixError('usage', `--${mode} needs the id of a Run`, { hint });
    return mode;
  }
}
