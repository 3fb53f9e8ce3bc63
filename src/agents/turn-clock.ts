import { countDown } from '../system/countdown.ts';
import type { SessionOptions, Turn, TurnEnding } from './session.ts';

/** Decides when a turn must stop: on silence, on its deadline, on Ctrl-C, or when its output cannot be kept. */
export class TurnClock {
  /** How the turn ends, where that is our decision and not the agent's. */
  ending: TurnEnding | undefined;
  private readonly stopping = new AbortController();
  private readonly openTools = new Set<string>();
  private readonly cancelDeadline: (() => void) | undefined;
  private cancelSilence: (() => void) | undefined;
  private failure: { error: unknown } | undefined;
  private isPaused = false;

  constructor(
    private readonly turn: Pick<Turn, 'signal' | 'timeoutMs'>,
    private readonly limits: Pick<SessionOptions, 'idleTimeoutMs' | 'toolTimeoutMs'>,
  ) {
    turn.signal.throwIfAborted();
    turn.signal.addEventListener('abort', this.onAbort);
    this.cancelDeadline = this.expireAfter(turn.timeoutMs, 'timeout');
    this.heard();
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  heard(): void {
    const { idleTimeoutMs, toolTimeoutMs } = this.limits;
    this.cancelSilence?.();
    if (this.isPaused) return;
    const patience = idleTimeoutMs && this.openTools.size > 0 ? Math.max(idleTimeoutMs, toolTimeoutMs) : idleTimeoutMs;
    this.cancelSilence = this.expireAfter(patience, 'idle');
  }

  tool(id: string, isOpen: boolean): void {
    if (isOpen) this.openTools.add(id);
    else this.openTools.delete(id);
    this.heard();
  }

  /** Silence does not count during `work`, which has a bound of its own. */
  async whileBusy<T>(work: () => Promise<T>): Promise<T> {
    this.isPaused = true;
    this.heard();
    try {
      return await work();
    } finally {
      this.isPaused = false;
      this.heard();
    }
  }

  stop(ending: TurnEnding): void {
    this.ending ??= ending;
    this.stopping.abort();
  }

  /** Stops the turn, which then throws `error`. */
  fail(error: unknown): void {
    this.failure ??= { error };
    this.stopping.abort();
  }

  /** Throws whatever was given to `fail`. */
  end(): void {
    this.isPaused = true;
    this.cancelSilence?.();
    this.cancelDeadline?.();
    this.turn.signal.removeEventListener('abort', this.onAbort);
    if (this.failure) throw this.failure.error;
  }

  private readonly onAbort = (): void => this.fail(this.turn.signal.reason);

  private expireAfter(ms: number | undefined, kind: 'idle' | 'timeout'): (() => void) | undefined {
    return ms ? countDown(ms, () => this.stop({ kind })) : undefined;
  }
}
