import { Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class QaReportAcceptCommand extends ReportingCommand {
  static override paths = [['qa-report', 'accept']];
  static override usage = ReportingCommand.Usage({
    category: 'Specs',
    description: 'Exit 0 if a QA Report would settle its gate, or say why not',
    examples: [
      ['Judge one report', '$0 qa-report accept specs/user-auth/qa/qa-report-2027-01-04.md'],
      ["Judge a Spec's newest", '$0 qa-report accept specs/user-auth'],
    ],
  });

  file = Option.String({ name: 'path' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { acceptReport } = await import('../../workflows/specs/accept-report.ts');
    const { outcome, path = this.file, refusal } = await acceptReport(invocation, this.file);
    this.report({ schema: 'roundfix-qa-report/v1', path, outcome, eligible: !refusal, reason: refusal }, () => '');
    if (!refusal) return 0;
    throw new RoundfixError('failed', refusal, { file: outcome === 'unreadable' ? undefined : path });
  }
}
