import { Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { QaOverride } from '../../workflows/specs/archive/closure.ts';
import { ReportingCommand } from '../command.ts';

export class ArchiveCommand extends ReportingCommand {
  static override paths = [['archive']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: 'Move a finished Spec to the archive, or bring it back',
    examples: [
      ['Archive a Spec', '$0 archive user-auth'],
      [
        'Despite failed QA',
        '$0 archive user-auth --qa-override --approval "release meeting" --reason "The failure is cosmetic"',
      ],
      ['Bring it back', '$0 archive user-auth --undo'],
    ],
  });

  slug = Option.String({ name: 'slug' });
  qaOverride = Option.Boolean('--qa-override', false, { description: 'Archive despite failed or missing QA' });
  approval = Option.String('--approval', { description: 'Who or what approved the override' });
  reason = Option.String('--reason', { description: 'Why QA is overridden' });
  undo = Option.Boolean('--undo', false, { description: 'Bring an archived Spec back' });
  dryRun = Option.Boolean('--dry-run', false, { description: 'Say what would happen, and change nothing' });

  protected async perform(invocation: Invocation): Promise<number> {
    const request = { name: this.slug, undo: this.undo, dryRun: this.dryRun, override: this.readOverride() };
    const { archiveSpec } = await import('../../workflows/specs/archive/archive.ts');
    const { archiveDocument, archiveView } = await import('../../views/spec-lifecycle.ts');
    const move = await archiveSpec(invocation, request);
    this.report(archiveDocument(move, request), () => archiveView(move, request));
    return 0;
  }

  private readOverride(): QaOverride | undefined {
    const [approval, reason] = [this.approval?.trim(), this.reason?.trim()];
    if (!this.qaOverride && approval === undefined && reason === undefined) return undefined;
    if (this.qaOverride && approval && reason && !this.undo) return { approval, reason };
    const message = this.undo ? '--undo takes no override' : '--qa-override, --approval and --reason go together';
    throw new RoundfixError('usage', message, {
      hint: 'roundfix archive <slug> [--undo | --qa-override --approval <source> --reason <text>]',
    });
  }
}
