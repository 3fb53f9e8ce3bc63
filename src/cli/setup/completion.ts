import { Command, Option } from 'clipanion';
import { RoundfixError } from '../../system/errors.ts';
import { RoundfixCommand } from '../command.ts';

export const SHELLS = ['bash', 'zsh', 'fish'];

export class CompletionCommand extends RoundfixCommand {
  static override paths = [['completion']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Print the completion script for bash, zsh or fish',
    examples: [
      ['In ~/.bashrc', 'eval "$($0 completion bash)"'],
      ['In ~/.zshrc, after compinit', 'eval "$($0 completion zsh)"'],
      ['Once, for fish', '$0 completion fish > ~/.config/fish/completions/roundfix.fish'],
    ],
  });

  shell = Option.String({ name: 'shell' });

  protected async perform(): Promise<number> {
    if (!SHELLS.includes(this.shell)) {
      throw new RoundfixError('usage', `unknown shell "${this.shell}"`, {
        hint: `roundfix completion ${SHELLS.join('|')}`,
      });
    }
    const { readTemplate } = await import('../../system/templates.ts');
    this.print(readTemplate(`completion/${this.shell}`));
    return 0;
  }
}
