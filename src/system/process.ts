import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { countDown } from './countdown.ts';
import { errorCode, outOfHandles, RoundfixError } from './errors.ts';
import { reap, TAG_VARIABLE } from './reap.ts';
import { ownToken, startWatchdog, watchGroup } from './watchdog.ts';

export type Environment = Record<string, string | undefined>;

export interface Command {
  program: string;
  args: readonly string[];
}

export interface ProcessSpec extends Command {
  cwd: string;
  env: Environment;
  /** Left out only where the caller bounds the process itself, as an agent's idle timer does. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /**
   * `family`, the default: it and all that it started are ended when it exits, and when we die.
   * `plumbing`: a trusted tool that leaves nothing behind, so the search for stragglers is saved.
   * `atomic`: a brief step that would do harm if cut short, so it may finish even after our death.
   */
  supervision?: 'family' | 'plumbing' | 'atomic';
}

export interface Exit {
  /** A death by signal reads as it does in a shell: 128 plus the signal's number. */
  code: number;
  timedOut: boolean;
}

export interface Child {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  /** Settles once the whole family is gone and its output is read. Rejects if the program could not start. */
  exited: Promise<Exit>;
  /** Ends the whole family, and waits for that. */
  stop(): Promise<void>;
  /** Lets our process exit while this child idles, or holds it open again. */
  keepAlive(keep: boolean): void;
}

const DRAIN_MS = 2000;
let started = 0;

export function shell(command: string): Command {
  return { program: '/bin/sh', args: ['-c', command] };
}

/** Starts a child in its own process group. The caller must read both of its output streams. */
export function startProcess(spec: ProcessSpec): Child {
  const { supervision = 'family', signal } = spec;
  signal?.throwIfAborted();
  if (supervision === 'family') startWatchdog();
  const tag = `${ownToken}.${++started}.`;
  const env = supervision === 'atomic' ? spec.env : { ...spec.env, [TAG_VARIABLE]: tag };
  const child = spawn(spec.program, spec.args, { cwd: spec.cwd, env, detached: true });
  // With no handles left for its pipes, a child has no streams at all.
  if (!child.stdin) {
    child.on('error', () => {});
    throw outOfHandles();
  }
  child.stdin.on('error', () => {});

  const { pid } = child;
  const time = performance.now();
  const unwatch = pid !== undefined && supervision === 'family' ? watchGroup(pid) : undefined;
  let reaping: Promise<unknown> | undefined;
  const endFamily = (): Promise<unknown> => {
    reaping ??= pid === undefined ? Promise.resolve() : reap({ tag, groups: [pid], since: { pid, time } });
    return reaping;
  };

  let timedOut = false;
  const timeOut = (): void => {
    timedOut = true;
    void endFamily();
  };
  const cancelTimeout = spec.timeoutMs === undefined ? undefined : countDown(spec.timeoutMs, timeOut);
  signal?.addEventListener('abort', endFamily);

  const closed = new Promise((resolve) => child.once('close', resolve));
  const exited = new Promise<number>((resolve, reject) => {
    child.once('error', (error) => reject(spawnError(spec, error)));
    child.once('exit', (code, killer) => resolve(code ?? 128 + constants.signals[killer ?? 'SIGTERM']));
  })
    .finally(cancelTimeout)
    .then(async (code) => {
      await (supervision === 'family' ? endFamily() : reaping);
      // A stray that we could not find may hold the pipes open for ever.
      const cancel = countDown(DRAIN_MS, () => [child.stdout, child.stderr].map((stream) => stream.destroy()));
      await closed;
      cancel();
      return { code, timedOut };
    })
    .finally(() => {
      signal?.removeEventListener('abort', endFamily);
      unwatch?.();
    });
  exited.catch(() => {});

  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    exited,
    stop: async () => void (await Promise.allSettled([endFamily(), exited])),
    keepAlive(keep) {
      for (const handle of [child, ...child.stdio] as Partial<NodeJS.RefCounted>[]) handle[keep ? 'ref' : 'unref']?.();
    },
  };
}

export interface RunSpec extends ProcessSpec {
  timeoutMs: number;
  input?: string | Uint8Array;
  /** Takes the output as it comes, in place of the result's `stdout` and `stderr`, so that memory stays flat. */
  onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
}

export interface Finished extends Exit {
  stdout: Buffer;
  stderr: Buffer;
}

/** Runs a child to its end. Throws the signal's reason if that aborts it. */
export async function runProcess(spec: RunSpec): Promise<Finished> {
  const child = startProcess(spec);
  const kept = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let sinkError: unknown;
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].on('data', (chunk: Buffer) => {
      try {
        if (spec.onOutput) spec.onOutput(chunk, stream);
        else kept[stream].push(chunk);
      } catch (error) {
        sinkError ??= error;
        void child.stop();
      }
    });
  }
  child.stdin.end(spec.input);
  const exit = await child.exited;
  if (sinkError) throw sinkError;
  spec.signal?.throwIfAborted();
  return { ...exit, stdout: Buffer.concat(kept.stdout), stderr: Buffer.concat(kept.stderr) };
}

function spawnError({ program, cwd }: ProcessSpec, cause: Error): RoundfixError {
  const missing = errorCode(cause) === 'ENOENT';
  return new RoundfixError(
    'infrastructure',
    `could not start ${program} in ${cwd}: ${missing ? 'not found' : cause.message}`,
    {
      hint: `Check that ${program} is installed and on PATH; \`roundfix doctor\` tests this machine.`,
      cause,
    },
  );
}
