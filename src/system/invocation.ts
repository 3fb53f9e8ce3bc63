import type { Environment } from './process.ts';

/** All that a workflow knows of the process that called it. */
export interface Invocation {
  cwd: string;
  env: Environment;
  /** Aborts on Ctrl-C, with an `interrupted` error as its reason. */
  signal: AbortSignal;
  /** Says something that is no part of the report. */
  note(text: string): void;
}
