import { Option } from 'clipanion';
import type { Invocation } from '../../system/invocation.ts';
import { describeCommands } from '../catalog.ts';
import { RoundfixCommand } from '../command.ts';

/** What the completion scripts call: the words so far in, a `word<tab>description` line per candidate out. */
export class CompleteCommand extends RoundfixCommand {
  static override paths = [['__complete']];

  words = Option.Rest();

  protected async perform(invocation: Invocation): Promise<number> {
    const { candidatesFor } = await import('../candidates.ts');
    const candidates = await candidatesFor(this.words, describeCommands(this.context.commands), invocation);
    this.print(candidates.map((candidate) => candidate.join('\t')).join('\n'));
    return 0;
  }
}
