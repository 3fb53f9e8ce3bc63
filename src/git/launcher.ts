import type { Readable } from 'node:stream';
import { countDown } from '../system/countdown.ts';
import {
  type Child,
  type Environment,
  type Finished,
  type RunSpec,
  runProcess,
  startProcess,
} from '../system/process.ts';
import { ownToken } from '../system/watchdog.ts';

// A request is lines of data, and none is ever evaluated: a folder, `+NAME=value`s, `:argument`s, and `<input`.
// Each output then ends with our token, which is `$0`, and the exit code.
const SCRIPT = `
set +aeuvx
while IFS= read -r folder; do
  (
    while IFS= read -r line; do
      case $line in
        +*) export "\${line#?}" ;;
        :*) set -- "$@" "\${line#?}" ;;
        *) break ;;
      esac
    done
    cd -P "$folder" || exit 127
    [ "$line" = '<' ] && exec "$@" </dev/null
    printf %b "\${line#?}" | "$@"
  )
  code=$?
  printf %s%03d "$0" $code
  printf %s%03d "$0" $code >&2
done`;

const ENDING = new RegExp(`${ownToken}\\d{3}$`);
const ENDING_LENGTH = ownToken.length + 3;
/** A shell reads a byte at a time. */
const LARGEST_REQUEST = 8192;
const COULD_NOT_START = [126, 127];
/** Variables that differ from call to call. They go with each request, and the rest are a shell's own. */
const PER_CALL = /^(GIT_\w+|LC_ALL)$/;

/** Idle shells, by the environment that they were started with. */
const idle = new Map<string, Launcher[]>();

/**
 * As `runProcess`, for git's plumbing. Forking Node takes longer than most git commands do, so a shell that is kept
 * for the purpose forks instead.
 */
export async function launch(spec: RunSpec): Promise<Finished> {
  spec.signal?.throwIfAborted();
  const request = encode(spec);
  if (request !== undefined) {
    const env = Object.entries(spec.env).filter(([name]) => !PER_CALL.test(name));
    const key = JSON.stringify(env);
    const pool = idle.get(key) ?? [];
    idle.set(key, pool);
    const launcher = pool.pop() ?? new Launcher(Object.fromEntries(env));
    const finished = await launcher.run(request, spec);
    if (launcher.alive) pool.push(launcher);
    spec.signal?.throwIfAborted();
    if (finished && !COULD_NOT_START.includes(finished.code)) return finished;
  }
  // This way takes any request, and says why a program does not start.
  return runProcess(spec);
}

function encode({ cwd, env, program, args, input = '' }: RunSpec): string | undefined {
  if (input.length > LARGEST_REQUEST) return undefined;
  const octal = (byte: string): string => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const escaped = Buffer.from(input)
    .toString('latin1')
    .replace(/[^ -~]|\\/g, octal);
  const lines = [
    cwd,
    ...Object.entries(env).flatMap(([name, value]) =>
      PER_CALL.test(name) && value !== undefined ? `+${name}=${value}` : [],
    ),
    ...[program, ...args].map((word) => `:${word}`),
    `<${escaped}`,
  ];
  const request = `${lines.join('\n')}\n`;
  const isPlain = cwd.startsWith('/') && !/[\n\0]/.test(lines.join());
  return isPlain && request.length <= LARGEST_REQUEST ? request : undefined;
}

class Launcher {
  alive = true;
  private readonly shell: Child;

  constructor(env: Environment) {
    const args = ['-c', SCRIPT, ownToken];
    this.shell = startProcess({ program: '/bin/sh', args, cwd: '/', env, supervision: 'plumbing' });
    const died = (): void => {
      this.alive = false;
    };
    this.shell.exited.then(died, died);
  }

  /** Nothing comes back if the shell has gone, as it has once `signal` aborts. */
  async run(request: string, { timeoutMs, signal }: RunSpec): Promise<Finished | undefined> {
    if (!this.alive) return undefined;
    const { shell } = this;
    let timedOut = false;
    const stop = (): void => {
      this.alive = false;
      void shell.stop();
    };
    const cancelTimeout = countDown(timeoutMs, () => {
      timedOut = true;
      stop();
    });
    signal?.addEventListener('abort', stop);
    shell.keepAlive(true);
    shell.stdin.write(request);
    const [stdout, stderr] = await Promise.all([readAnswer(shell.stdout), readAnswer(shell.stderr)]);
    cancelTimeout();
    signal?.removeEventListener('abort', stop);
    if (stdout && stderr && this.alive) {
      shell.keepAlive(false);
      return { code: stdout.code, timedOut, stdout: stdout.bytes, stderr: stderr.bytes };
    }
    this.alive = false;
    await shell.stop();
    return timedOut ? { code: 143, timedOut, stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) } : undefined;
  }
}

function readAnswer(stream: Readable): Promise<{ bytes: Buffer; code: number } | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let tail = '';
    const gone = (): void => resolve(undefined);
    const read = (chunk: Buffer): void => {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-ENDING_LENGTH).toString('latin1')).slice(-ENDING_LENGTH);
      if (!ENDING.test(tail)) return;
      stream.off('data', read).off('close', gone);
      resolve({ bytes: Buffer.concat(chunks).subarray(0, -ENDING_LENGTH), code: Number(tail.slice(-3)) });
    };
    if (stream.destroyed) gone();
    else stream.on('data', read).once('close', gone);
  });
}
