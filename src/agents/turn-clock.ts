import type { SessionOptions, Turn, TurnEnding } from './session.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Decides when a turn must stop: on silence, on its deadline, on Ctrl-C, or when its output cannot be kept. */
export class TurnClock {
  /** How the turn ends, where that is our decision and not the agent's. */
  ending: TurnEnding | undefined;
  private readonly stopping = new AbortController();
  private readonly openTools = new Set<string>();
  private readonly deadline: NodeJS.Timeout | undefined;
  private silence: NodeJS.Timeout | undefined;
  private failure: { error: unknown } | undefined;
  private isPaused = false;

  constructor(
    private readonly turn: Pick<Turn, 'signal' | 'timeoutMs'>,
    private readonly limits: Pick<SessionOptions, 'idleTimeoutMs' | 'toolTimeoutMs'>,
  ) {
    turn.signal.throwIfAborted();
    turn.signal.addEventListener('abort', this.onAbort);
    this.deadline = this.expireAfter(turn.timeoutMs, 'timeout');
    this.heard();
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  heard(): void {
    const { idleTimeoutMs, toolTimeoutMs } = this.limits;
    clearTimeout(this.silence);
    if (this.isPaused) return;
    const patience = idleTimeoutMs && this.openTools.size > 0 ? Math.max(idleTimeoutMs, toolTimeoutMs) : idleTimeoutMs;
    this.silence = this.expireAfter(patience, 'idle');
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
    clearTimeout(this.silence);
    clearTimeout(this.deadline);
    this.turn.signal.removeEventListener('abort', this.onAbort);
    if (this.failure) throw this.failure.error;
  }

  private readonly onAbort = (): void => this.fail(this.turn.signal.reason);

  private expireAfter(ms: number | undefined, kind: 'idle' | 'timeout'): NodeJS.Timeout | undefined {
    if (!ms) return undefined;
    return setTimeout(() => this.stop({ kind }), Math.min(ms, LONGEST_TIMER_MS));
  }
}
