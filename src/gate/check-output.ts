import { oneLine, stripControls } from '../system/text.ts';
import { showsWatching } from '../toolchains/run-once.ts';

const TAIL = 2000;
const TICK_MS = 500;
/** The last line is passed on less often as a check goes on, so that a long one does not fill the journal. */
const SLOWEST_MS = 5000;
const PORT_TAKEN =
  /EADDRINUSE|address (is )?(already )?in use|port is already allocated|port \d+ (is|was) already in use|AddrInUse/i;

interface Listeners {
  onLine(line: string): void;
  /** Called once a runner has said that it waits for changes, and has then been silent for `quietMs`. */
  watching?: { quietMs: number; stop(): void };
}

/** Follows what a command prints while it runs. */
export class CheckOutput {
  saysPortIsTaken = false;
  private tail = '';
  private readonly started = Date.now();
  private printed = this.started;
  private shown = { line: '', at: this.started };
  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();
  private failure: { error: unknown } | undefined;

  constructor(private readonly listeners: Listeners) {}

  take(chunk: Buffer): void {
    const text = this.tail + chunk;
    this.saysPortIsTaken ||= PORT_TAKEN.test(text);
    this.tail = text.slice(-TAIL);
    this.printed = Date.now();
  }

  close(): void {
    clearInterval(this.timer);
    if (this.failure) throw this.failure.error;
  }

  private tick(): void {
    const { onLine, watching } = this.listeners;
    const now = Date.now();
    // A progress bar writes its line again after a carriage return.
    const lines = stripControls(this.tail.replaceAll('\r', '\n'))
      .split('\n')
      .filter((line) => line.trim() !== '');
    if (watching && now - this.printed >= watching.quietMs && showsWatching(lines.slice(-10).join('\n')))
      watching.stop();
    const line = oneLine(lines.at(-1) ?? '', 200);
    if (line === this.shown.line || now - this.shown.at < Math.min(SLOWEST_MS, (now - this.started) / 20)) return;
    this.shown = { line, at: now };
    try {
      onLine(line);
    } catch (error) {
      // Thrown from a timer, a full disk would end the process.
      this.failure ??= { error };
    }
  }
}
