export type ErrorKind =
  /** The command line is wrong. */
  | 'usage'
  /** The work was refused before anything was changed. */
  | 'preflight'
  /** The work was tried and did not succeed. */
  | 'failed'
  /** The machine, a login or a service let us down. It says nothing about a proposal. */
  | 'infrastructure'
  | 'needs-person'
  | 'interrupted';

export interface ErrorDetails {
  /** What to do next; it names a command where there is one. */
  hint?: string;
  file?: string;
  line?: number;
  cause?: unknown;
}

export class RoundfixError extends Error {
  readonly hint: string | undefined;
  readonly file: string | undefined;
  readonly line: number | undefined;

  constructor(
    readonly kind: ErrorKind,
    message: string,
    details: ErrorDetails = {},
  ) {
    super(message, { cause: details.cause });
    this.hint = details.hint;
    this.file = details.file;
    this.line = details.line;
  }

  /** The message, led by its file and line where it has them. */
  get located(): string {
    if (this.file === undefined) return this.message;
    return `${this.file}${this.line === undefined ? '' : `:${this.line}`}: ${this.message}`;
  }
}

export function refusal(message: string, hint: string): RoundfixError {
  return new RoundfixError('preflight', message, { hint });
}

const HANDLES_HINT =
  'Raise the limit with `ulimit -n 4096`, or lower worktree.concurrency, then run the same command again.';

const DISK_HINTS: Record<string, string> = {
  ENOSPC: 'Free some disk space (`roundfix gc` reclaims ours), then run the same command again.',
  EDQUOT: 'Free some of your disk quota (`roundfix gc` reclaims ours), then run the same command again.',
  EROFS: 'Make that path writable, then run the same command again.',
  EACCES: 'Give yourself access to that path, then run the same command again.',
  EPERM: 'Give yourself access to that path, then run the same command again.',
};

/** The `code` of a failed system call, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(errorCode(error) ?? '');

export const isOutOfHandles = (error: unknown): boolean => ['EMFILE', 'ENFILE'].includes(errorCode(error) ?? '');

export function outOfHandles(cause?: unknown): RoundfixError {
  return new RoundfixError('infrastructure', 'too many open files: there are no file handles left', {
    hint: HANDLES_HINT,
    cause,
  });
}

export function toRoundfixError(error: unknown): RoundfixError {
  if (error instanceof RoundfixError) return error;
  if (error instanceof Error && error.name === 'AbortError') return interrupted();
  if (isOutOfHandles(error)) return outOfHandles(error);
  const message = error instanceof Error ? error.message : String(error);
  const hint = DISK_HINTS[errorCode(error) ?? ''] ?? 'Run it again with ROUNDFIX_DEBUG=1 to see where this came from.';
  return new RoundfixError('infrastructure', message, { hint, cause: error });
}

export function interrupted(): RoundfixError {
  return new RoundfixError('interrupted', 'interrupted', { hint: 'Run the same command again to continue.' });
}
