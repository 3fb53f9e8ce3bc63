import { Command, Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import type { Invocation } from '../../system/invocation.ts';
import type { Consent } from '../../workflows/setup/doctor/mend.ts';
import { ReportingCommand } from '../command.ts';

export class SetupCommand extends ReportingCommand {
  static override paths = [['setup']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Offer to mend what `doctor` finds',
    details: 'Installs a missing agent under ~/.roundfix/agents, at a tested version, and updates outdated skills.',
    examples: [
      ['Be asked about each mend', '$0 setup'],
      ['Install Codex without a question', '$0 setup --agent codex --yes'],
    ],
  });

  agent = Option.String('--agent', { description: 'Set up this agent instead of those in use' });
  yes = Option.Boolean('-y,--yes', false, { description: 'Accept every offer' });
  noInput = Option.Boolean('--no-input', false, { description: 'Ask nothing and write nothing' });

  protected async perform(invocation: Invocation): Promise<number> {
    if (this.yes && this.noInput) {
      throw new RoundfixError('usage', '--yes and --no-input contradict each other', {
        hint: 'roundfix setup [--yes | --no-input]',
      });
    }
    const { setUp } = await import('../../workflows/setup/doctor/mend.ts');
    const { findingsDocument, findingsView } = await import('../../views/doctor.ts');
    const results = await setUp(invocation, this.agent, await this.consent());
    const document = findingsDocument('roundfix/setup/v1', results);
    this.report(document, () => findingsView(results));
    return document.ok ? 0 : 1;
  }

  private async consent(): Promise<Consent | undefined> {
    if (this.yes) return { agrees: async () => true, choose: async (_agents, suggested) => suggested };
    const { askToChoose, askYesOrNo, canAsk } = await import('../../views/ask.ts');
    if (this.noInput || !canAsk(this.context)) return undefined;
    return {
      agrees: (offer) => askYesOrNo(this.context, offer),
      choose: (agents, suggested) =>
        askToChoose(
          this.context,
          'No coding agent is installed. Which do you have an account for?',
          agents.map((value) => ({ value })),
          suggested,
        ),
    };
  }
}
