import { interrupted } from '../system/errors.ts';
import type { AgentSession, Turn, TurnResult } from './session.ts';
import type { Setting } from './setting.ts';
import { TurnClock } from './turn-clock.ts';

/** What every driver shares: each turn runs against a clock, and `close` stops the one in progress. */
export abstract class TimedSession implements AgentSession {
  abstract readonly resumeToken: string | undefined;
  private current: { clock: TurnClock; result: Promise<TurnResult> } | undefined;

  constructor(protected readonly setting: Setting) {}

  /** Must end the agent, and return, once the clock's signal aborts. */
  protected abstract play(turn: Turn, clock: TurnClock): Promise<TurnResult>;

  async turn(turn: Turn): Promise<TurnResult> {
    const clock = new TurnClock(turn, this.setting);
    this.current = { clock, result: this.play(turn, clock) };
    try {
      return await this.current.result;
    } finally {
      this.current = undefined;
      clock.end();
    }
  }

  async close(): Promise<void> {
    this.current?.clock.fail(interrupted());
    await Promise.allSettled([this.current?.result]);
  }
}
