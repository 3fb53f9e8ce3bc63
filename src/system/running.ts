import type { Readable } from 'node:stream';

export type Environment = Record<string, string | undefined>;

export interface Command {
  program: string;
  args: readonly string[];
}

/** All that it takes to start a program. */
export interface Launch extends Command {
  cwd: string;
  env: Environment;
  /** The whole of its standard input. Without it, that stays open for `write`. */
  input?: string | Uint8Array;
}

/** A program that has been started, and that nothing bounds yet. */
export interface Running {
  /** The process group that it has to itself. */
  group: number | undefined;
  stdout: Readable;
  stderr: Readable;
  /** A death by signal reads as it does in a shell: 128 plus the signal's number. Rejects if it could not start. */
  code: Promise<number>;
  write(data: string | Uint8Array): void;
  /** Lets our process exit while this one idles, or holds it open again. */
  keepAlive(keep: boolean): void;
  /** Says that its group is about to be ended. */
  abandon?(): void;
  /** Call once it has exited, and its group is empty. Its output then comes to an end. */
  finish?(): void;
}
