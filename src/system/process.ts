import { countDown } from './countdown.ts';
import { fork } from './fork.ts';
import { runInKeptShell } from './kept-shell.ts';
import { thisMoment } from './process-table.ts';
import { hasStragglers, reap, TAG_VARIABLE } from './reap.ts';
import type { Command, Environment, Launch, Running } from './running.ts';
import { ownToken, startWatchdog, watchGroup } from './watchdog.ts';

export type { Command, Environment };

export interface ProcessSpec extends Launch {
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

export interface Child extends Pick<Running, 'stdout' | 'stderr' | 'write' | 'keepAlive'> {
  /** Settles once the whole family is gone and its output is read. Rejects if the program could not start. */
  exited: Promise<Exit>;
  /** Ends the whole family, and waits for that. */
  stop(): Promise<void>;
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
  const launch = supervision === 'atomic' ? spec : { ...spec, env: { ...spec.env, [TAG_VARIABLE]: tag } };
  const since = supervision === 'family' ? thisMoment() : undefined;
  const running = runInKeptShell(launch, supervision !== 'family') ?? fork(launch);
  const { group, stdout, stderr, write, keepAlive } = running;
  const unwatch = group !== undefined && supervision === 'family' ? watchGroup(group, 'working') : undefined;

  let reaping: Promise<unknown> | undefined;
  let isOver = false;
  const endFamily = (): Promise<unknown> | undefined => {
    if (reaping || isOver || group === undefined) return reaping;
    running.abandon?.();
    reaping = reap({ tag, groups: [group] });
    return reaping;
  };

  let timedOut = false;
  const timeOut = (): void => {
    timedOut = true;
    void endFamily();
  };
  const cancelTimeout = spec.timeoutMs === undefined ? undefined : countDown(spec.timeoutMs, timeOut);
  signal?.addEventListener('abort', endFamily);

  const closed = Promise.all([stdout, stderr].map((stream) => new Promise((end) => stream.once('close', end))));
  const exited = running.code
    .finally(cancelTimeout)
    .then(async (code) => {
      if (since && group !== undefined && hasStragglers(tag, group, since)) void endFamily();
      if (reaping) await reaping;
      // The group may be another child's from here on.
      isOver = true;
      unwatch?.();
      running.finish?.();
      // A stray that we could not find may hold the pipes open for ever.
      const cancel = countDown(DRAIN_MS, () => [stdout, stderr].map((stream) => stream.destroy()));
      await closed;
      cancel();
      return { code, timedOut };
    })
    .finally(() => {
      signal?.removeEventListener('abort', endFamily);
      if (!isOver) unwatch?.();
    });
  exited.catch(() => {});

  const stop = async (): Promise<void> => void (await Promise.allSettled([endFamily(), exited]));
  return { stdout, stderr, write, keepAlive, exited, stop };
}

export interface RunSpec extends ProcessSpec {
  timeoutMs: number;
  /** Takes the output as it comes, in place of the result's `stdout` and `stderr`, so that memory stays flat. */
  onOutput?: (chunk: Buffer, stream: 'stdout' | 'stderr') => void;
}

export interface Finished extends Exit {
  stdout: Buffer;
  stderr: Buffer;
}

/** Runs a child to its end. Throws the signal's reason if that aborts it. */
export async function runProcess(spec: RunSpec): Promise<Finished> {
  const child = startProcess({ ...spec, input: spec.input ?? '' });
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
  const exit = await child.exited;
  if (sinkError) throw sinkError;
  spec.signal?.throwIfAborted();
  return { ...exit, stdout: Buffer.concat(kept.stdout), stderr: Buffer.concat(kept.stderr) };
}
