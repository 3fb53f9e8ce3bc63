import { type Child, startProcess } from '../system/process.ts';
import { type GitOptions, type GitPlace, gitError, gitProcess } from './git.ts';

interface Request {
  /** How many bytes follow the answer's first line. */
  bodyLength(header: string): number;
  resolve(answer: BatchReply): void;
  reject(error: unknown): void;
}

interface BatchReply {
  header: string;
  body: Buffer;
}

/** Room for the next answer to begin, so that a large one need not be moved for that. */
const SPARE_BYTES = 64 * 1024;

/** A long-lived git command that answers requests in order. It spares a process for each small question. */
export class GitBatch {
  private child: Child | undefined;
  private requests: Request[] = [];
  /** It begins with `buffered` bytes that no answer has taken yet. */
  private buffer: Buffer = Buffer.of();
  private buffered = 0;

  constructor(
    private readonly place: GitPlace,
    private readonly args: readonly string[],
    private readonly options: GitOptions = {},
  ) {}

  ask(request: string | Buffer, bodyLength: Request['bodyLength'] = () => 0): Promise<BatchReply> {
    this.child ??= this.start();
    const { child } = this;
    return new Promise((resolve, reject) => {
      if (this.requests.push({ bodyLength, resolve, reject }) === 1) child.keepAlive(true);
      child.write(request);
    });
  }

  private start(): Child {
    const child = startProcess(gitProcess(this.place, this.args, this.options));
    let stderr = '';
    child.stderr.on('data', (chunk: Buffer) => {
      stderr += chunk;
    });
    child.stdout.on('data', (chunk: Buffer) => this.receive(chunk));
    child.exited.then(
      ({ code }) => this.fail(gitError(this.args, stderr.trim() || `exit ${code}`)),
      (error) => this.fail(error),
    );
    return child;
  }

  private receive(chunk: Buffer): void {
    const length = this.buffered + chunk.length;
    if (this.buffered === 0) this.buffer = chunk;
    else chunk.copy(length > this.buffer.length ? this.makeRoom(length) : this.buffer, this.buffered);
    this.buffered = length;
    let data = this.buffer.subarray(0, this.buffered);
    let needed = 0;
    for (let request = this.requests[0]; request; request = this.requests[0]) {
      const start = data.indexOf('\n') + 1;
      if (start === 0) break;
      const header = data.toString('utf8', 0, start - 1);
      const end = start + request.bodyLength(header);
      if (data.length < end) {
        needed = end;
        break;
      }
      this.requests.shift();
      request.resolve({ header, body: data.subarray(start, end) });
      data = data.subarray(end);
    }
    // Answers keep the buffer that they are in, and a large one is gathered where it will stay.
    if (data.length < this.buffered) this.buffer = Buffer.from(data);
    this.buffered = data.length;
    if (needed > this.buffer.length) this.makeRoom(needed);
    if (this.requests.length === 0) this.child?.keepAlive(false);
  }

  private makeRoom(length: number): Buffer {
    const larger = Buffer.allocUnsafe(length + SPARE_BYTES);
    this.buffer.copy(larger, 0, 0, this.buffered);
    this.buffer = larger;
    return larger;
  }

  /** The next request starts the command afresh. */
  private fail(error: unknown): void {
    for (const request of this.requests.splice(0)) request.reject(error);
    this.child = undefined;
    this.buffered = 0;
  }
}
