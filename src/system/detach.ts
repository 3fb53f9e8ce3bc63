import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { packagePath } from './package-files.ts';
import type { Environment } from './process.ts';
import { TAG_VARIABLE } from './reap.ts';

interface Relaunch {
  /** The command line, without the program. */
  args: readonly string[];
  cwd: string;
  env: Environment;
}

/** Starts Roundfix again to outlive us, with all of its output appended to `log`. Returns its pid. */
export function startDetached(relaunch: Relaunch, log: string): number | undefined {
  mkdirSync(dirname(log), { recursive: true });
  const file = openSync(log, 'a');
  try {
    const child = spawnSelf(relaunch, ['ignore', file, file]).on('error', () => {});
    child.unref();
    return child.pid;
  } finally {
    closeSync(file);
  }
}

type Handover<Greeting> = { kind: 'running'; greeting: Greeting } | { kind: 'exited'; code: number };

/**
 * Starts Roundfix again to outlive us, and passes its output on until it calls `greetParent` or exits.
 * So a refusal reaches the user just as it would have in the foreground.
 */
export function handOver<Greeting>(
  relaunch: Relaunch,
  output: { stdout: Writable; stderr: Writable },
  signal: AbortSignal,
): Promise<Handover<Greeting>> {
  const child = spawnSelf(relaunch, ['ignore', 'pipe', 'pipe', 'ipc']);
  child.stdout?.pipe(output.stdout, { end: false });
  child.stderr?.pipe(output.stderr, { end: false });
  signal.addEventListener('abort', () => child.kill('SIGTERM'));
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('close', (code) => resolve({ kind: 'exited', code: code ?? 1 }));
    child.once('message', (greeting) => {
      child.stdout?.destroy();
      child.stderr?.destroy();
      if (child.connected) child.disconnect();
      child.unref();
      resolve({ kind: 'running', greeting: greeting as Greeting });
    });
  });
}

/** Lets a parent that waits in `handOver` go. It does nothing in a process that was started any other way. */
export function greetParent(greeting: object): void {
  if (process.connected) process.send?.(greeting, undefined, undefined, () => {});
}

function spawnSelf({ args, cwd, env }: Relaunch, stdio: StdioOptions): ChildProcess {
  // With the tag, it would be reaped along with whoever started us.
  const untagged = { ...env, [TAG_VARIABLE]: undefined };
  const line = [packagePath('dist', 'roundfix.js'), ...args];
  return spawn(process.execPath, line, { cwd, env: untagged, stdio, detached: true });
}
