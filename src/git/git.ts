import { outOfHandles, RoundfixError } from '../system/errors.ts';
import { type Environment, type ProcessSpec, type RunSpec, runProcess } from '../system/process.ts';

/** Where git runs, and with what environment. */
export interface GitPlace {
  cwd: string;
  env: Environment;
}

export interface GitOptions extends Pick<ProcessSpec, 'signal' | 'supervision' | 'timeoutMs'> {
  /** Exit codes that are answers rather than errors. The default is 0 alone. */
  expect?: readonly number[] | 'any';
  input?: string | Uint8Array;
  /** Takes stdout as it comes, in place of the result's `bytes`. */
  onStdout?(chunk: Buffer): void;
  env?: Environment;
  /** Settings for this call alone, as `git -c` takes them. */
  config?: Record<string, string>;
}

export interface GitResult {
  code: number;
  bytes: Buffer;
  /** stdout without its last line end. */
  text: string;
  stderr: string;
}

export const NO_HOOKS = { 'core.hooksPath': '/dev/null' };

const TIMEOUT_MS = 10 * 60_000;

/** The one place that runs git. Pass `supervision: 'family'` where it may run hooks or reach a remote. */
export async function git(place: GitPlace, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  const { expect = [0], timeoutMs = TIMEOUT_MS, input, onStdout } = options;
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  const onOutput: RunSpec['onOutput'] = (chunk, stream) =>
    stream === 'stderr' ? stderr.push(chunk) : onStdout ? onStdout(chunk) : stdout.push(chunk);
  const { code, timedOut } = await runProcess({ ...gitProcess(place, args, options), timeoutMs, input, onOutput });
  const [bytes, message] = [Buffer.concat(stdout), Buffer.concat(stderr).toString().trim()];
  if (timedOut) throw gitError(args, 'timed out');
  if (expect !== 'any' && !expect.includes(code)) throw gitError(args, message || `exit ${code}`);
  return {
    code,
    bytes,
    stderr: message,
    get text() {
      return bytes.toString().replace(/\n$/, '');
    },
  };
}

export function gitProcess({ cwd, env }: GitPlace, args: readonly string[], options: GitOptions): ProcessSpec {
  const { config = {}, signal, supervision = 'plumbing' } = options;
  const settings = Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  // Without optional locks, a status never rewrites the user's index.
  const quiet = { GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' };
  return {
    program: 'git',
    args: [...settings, ...args],
    cwd,
    env: { ...env, ...quiet, ...options.env },
    signal,
    supervision,
  };
}

export function gitError(args: readonly string[], message: string): RoundfixError {
  if (/too many open files/i.test(message)) return outOfHandles();
  const hint = /no space left|out of diskspace|quota exceeded/i.test(message)
    ? 'Free some disk space (`roundfix gc` reclaims ours), then run the same command again.'
    : 'Mend what git reports, then run the same command again.';
  return new RoundfixError('infrastructure', `git ${args[0]} failed: ${message}`, { hint });
}

/** The fields of `-z` output. */
export function splitNul(text: string): string[] {
  return text === '' ? [] : text.replace(/\0$/, '').split('\0');
}
