import { runOnce } from './one-shot.ts';
import type { Turn, TurnResult } from './session.ts';
import { promptWithRecap } from './setting.ts';
import { ANSWER_LIMIT, Tail } from './tail.ts';
import { TimedSession } from './timed-session.ts';
import type { TurnClock } from './turn-clock.ts';
import { withEstimate } from './usage.ts';

/** Any program at all: the prompt on stdin, the answer on stdout, and no memory from one turn to the next. */
export class CommandSession extends TimedSession {
  readonly resumeToken = undefined;

  protected async play(turn: Turn, clock: TurnClock): Promise<TurnResult> {
    const { model, effort } = this.setting.selection;
    const answer = new Tail(ANSWER_LIMIT);
    const input = promptWithRecap(turn);
    const env = { ...turn.env, ROUNDFIX_MODEL: model, ROUNDFIX_EFFORT: effort };
    const ending = await runOnce(this.setting, clock, { env, input, onStdout: (text) => answer.add(text) });
    return withEstimate({ ending, answer: answer.text, usage: { basis: 'unreported' } }, input);
  }
}
