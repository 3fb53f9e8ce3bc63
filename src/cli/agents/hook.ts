import { Command } from 'clipanion';
import { RoundfixCommand } from '../command.ts';

export class HookCommand extends RoundfixCommand {
  static override paths = [['hook']];
  static override usage = Command.Usage({
    category: 'Repair',
    description: 'Notice when Claude Code is stuck, and judge its changes when it stops',
    details: `
      Claude Code calls this after each edit and command, with JSON on stdin; \`roundfix init --hooks\` sets that up.
      An agent that keeps meeting one error gets two hints. If they do not help, \`repair.mode\` decides what follows.

      With \`hook.judge_on_stop\`, what Claude Code changed is judged when it stops, and a rejection or a doubt is sent
      back to it, once.
    `,
    examples: [['Replay one hook input', '$0 hook < input.json']],
  });

  /** Claude Code takes exit code 2 as an order to stop the agent. */
  protected override exitCodeFor(): number {
    return 0;
  }

  protected async perform(): Promise<number> {
    const { answerHook } = await import('./answer-hook.ts');
    await answerHook(this.context);
    return 0;
  }
}
