import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';

const MARK = randomBytes(12).toString('hex');
const ENDING = Buffer.from(`\0${MARK}`);

/** Has a kept shell mark the end of a program's output, on both of its pipes. */
export const END_OUTPUTS = `printf '\\000%s' ${MARK}; printf '\\000%s' ${MARK} >&4\n`;

/** A pipe that programs write to in turn, taken apart into a stream for each. */
export class SharedOutput {
  /** Settles when the stream that was last opened is over. */
  ended: Promise<void> = Promise.resolve();
  private current: { stream: Readable; settle(): void } | undefined;
  /** The last bytes, while they may be the start of the mark. */
  private held: Buffer | undefined;

  /** `onSpoilt` is called when no further program may be given the pipe. */
  constructor(
    private readonly pipe: Readable,
    private readonly onSpoilt: () => void,
  ) {
    pipe.on('data', (chunk: Buffer) => this.receive(chunk));
    pipe.on('error', () => {}).on('close', () => this.close());
  }

  open(): Readable {
    const stream = new Readable({ read() {} });
    // Its reader has given up on the mark.
    stream.on('close', () => this.current?.stream === stream && this.pipe.destroy());
    this.ended = new Promise((settle) => {
      this.current = { stream, settle };
    });
    return stream;
  }

  private receive(chunk: Buffer): void {
    if (!this.current) return void this.pipe.destroy();
    const data = this.held ? Buffer.concat([this.held, chunk]) : chunk;
    const at = data.lastIndexOf(0);
    const tail = data.subarray(at < 0 ? data.length : at);
    this.held = tail.length > 0 && tail.equals(ENDING.subarray(0, tail.length)) ? tail : undefined;
    const own = this.held ? data.subarray(0, at) : data;
    if (own.length > 0) this.current.stream.push(own);
    if (this.held?.length === ENDING.length) this.end();
  }

  private close(): void {
    this.onSpoilt();
    if (this.held) this.current?.stream.push(this.held);
    this.end();
  }

  private end(): void {
    const { current } = this;
    this.current = this.held = undefined;
    current?.stream.push(null);
    current?.settle();
  }
}
