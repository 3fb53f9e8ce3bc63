import { runOnce } from './one-shot.ts';
import type { AgentSession, Turn, TurnResult } from './session.ts';
import { promptWithRecap, type Setting } from './setting.ts';
import { ANSWER_LIMIT, Tail } from './tail.ts';
import { TurnClock } from './turn-clock.ts';
import { estimatedUsage } from './usage.ts';

/** Any program at all: the prompt on stdin, the answer on stdout, and no memory from one turn to the next. */
export class CommandSession implements AgentSession {
  readonly resumeToken = undefined;
  private running: { clock: TurnClock; done: Promise<unknown> } | undefined;

  constructor(private readonly setting: Setting) {}

  async turn(turn: Turn): Promise<TurnResult> {
    const { model, effort } = this.setting.selection;
    const clock = new TurnClock(turn, this.setting);
    const answer = new Tail(ANSWER_LIMIT);
    const input = promptWithRecap(turn);
    const env = { ...turn.env, ROUNDFIX_MODEL: model, ROUNDFIX_EFFORT: effort };
    const done = runOnce(this.setting, clock, { env, input, onStdout: (text) => answer.add(text) });
    this.running = { clock, done };
    const ending = await done;
    clock.end();
    const usage = ending.kind === 'fault' ? { basis: 'unreported' as const } : estimatedUsage(input, answer.text);
    return { ending, answer: answer.text, usage };
  }

  async close(): Promise<void> {
    this.running?.clock.interrupt();
    await this.running?.done;
  }
}
