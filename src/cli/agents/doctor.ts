import { Command, Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { ReportingCommand } from '../command.ts';

export class DoctorCommand extends ReportingCommand {
  static override paths = [['doctor']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Test whether this machine and repository are ready for a Run',
    details:
      'Changes nothing in your checkout and sends no prompt. What you do not use is skipped. Exits 1 if a check failed.',
    examples: [
      ['Test everything in use', '$0 doctor'],
      ['See whether the check is green in a workspace, and if not, why', '$0 doctor --check'],
      ['Test an agent that no profile names', '$0 doctor --agent gemini'],
    ],
  });

  agent = Option.String('--agent', { description: 'Test this agent instead of those in use' });

  check = Option.Boolean('--check', false, { description: 'Also run the repository check on HEAD, in a workspace' });

  protected async perform(invocation: Invocation): Promise<number> {
    const { doctor } = await import('../../workflows/setup/doctor/doctor.ts');
    const { findingsDocument, findingsView } = await import('../../views/doctor.ts');
    const { findings } = await doctor(invocation, this.agent, this.check);
    const document = findingsDocument('roundfix/doctor/v1', findings);
    this.report(document, () => findingsView(findings));
    return document.ok ? 0 : 1;
  }
}
