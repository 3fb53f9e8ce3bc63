import { Command, Option } from 'clipanion';
import { version } from '../../../package.json';
import { wantsColor } from '../../views/color.ts';
import { describeCommands } from '../catalog.ts';
import { RoundfixCommand } from '../command.ts';

export class HelpCommand extends RoundfixCommand {
  static override paths = [['help']];
  static override usage = Command.Usage({
    category: 'Set-up',
    description: 'Show the commands of daily use, or the options and examples of one',
    examples: [
      ['Learn one command', '$0 help spec check'],
      ['List every command', '$0 help --all'],
    ],
  });

  words = Option.Rest({ name: 'command' });
  all = Option.Boolean('--all', false, { description: 'List every command' });

  protected async perform(): Promise<number> {
    const text = await this.helpText();
    if (text === undefined) {
      const { refuseUnknown } = await import('../bad-command-line.ts');
      return refuseUnknown(this.words, this.context);
    }
    this.printAsIs(text);
    return 0;
  }

  private async helpText(): Promise<string | undefined> {
    const { commandHelp, commandsUnder, dailyHelp, familyHelp, overviewHelp } = await import('../../views/help.ts');
    const all = describeCommands(this.context.commands);
    const color = wantsColor(this.context.env, this.context.stdout);
    if (this.words.length === 0) return (this.all ? overviewHelp : dailyHelp)(all, version, color);
    // Words past the command's own are its operands, as in `archive my-spec --help`.
    for (let words = this.words; words.length > 0; words = words.slice(0, -1)) {
      const exact = all.find(({ paths }) => paths.includes(words.join(' ')));
      if (exact) return commandHelp(exact, all, color);
      if (commandsUnder(words, all).length > 0) return words === this.words ? familyHelp(words, all, color) : undefined;
    }
    return undefined;
  }
}
