import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { errorCode, outOfHandles, RoundfixError } from './errors.ts';
import type { Launch, Running } from './running.ts';

/** Has Node itself start a program, in a session of its own. `pipes` counts its standard streams too. */
export function fork(launch: Launch, pipes = 3): Running & Pick<ChildProcessWithoutNullStreams, 'stdio'> {
  const { program, args, cwd, env, input } = launch;
  const child = spawn(program, args, { cwd, env, detached: true, stdio: new Array<'pipe'>(pipes).fill('pipe') });
  // With no handles left for its pipes, a child has no streams at all.
  if (!child.stdin) {
    child.on('error', () => {});
    throw outOfHandles();
  }
  child.stdin.on('error', () => {});
  if (input !== undefined) child.stdin.end(input);
  return {
    group: child.pid,
    stdio: child.stdio,
    stdout: child.stdout,
    stderr: child.stderr,
    code: new Promise((resolve, reject) => {
      child.once('error', (cause) => reject(couldNotStart(launch, errorCode(cause) === 'ENOENT' ? undefined : cause)));
      child.once('exit', (code, killer) => resolve(code ?? 128 + constants.signals[killer ?? 'SIGTERM']));
    }),
    write: (data) => void child.stdin.write(data),
    keepAlive(keep) {
      for (const handle of [child, ...child.stdio] as Partial<NodeJS.RefCounted>[]) handle[keep ? 'ref' : 'unref']?.();
    },
  };
}

export function couldNotStart({ program, cwd }: Launch, cause: Error | undefined): RoundfixError {
  return new RoundfixError('infrastructure', `could not start ${program} in ${cwd}: ${cause?.message ?? 'not found'}`, {
    hint: `Check that ${program} is installed and on PATH; \`roundfix doctor\` tests this machine.`,
    cause,
  });
}
