import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { errorCode, toRoundfixError } from '../system/errors.ts';
import { ifExists } from '../system/files.ts';
import { errorView } from '../views/error.ts';
import { commands } from './commands.ts';
import { dispatch } from './dispatch.ts';

export async function main(args: string[]): Promise<number> {
  const { stdin, stdout, stderr, env } = process;
  for (const stream of [stdin, stdout, stderr]) {
    stream.on('error', (error) => {
      if (!['EPIPE', 'EIO', 'ECONNRESET'].includes(errorCode(error) ?? '')) throw error;
    });
  }
  // Node aborts as it exits if it cannot restore a terminal's settings, so it must not find one that was closed.
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
  // With no file handles left, even the clean-up after an error fails. The watchdog ends our children.
  process.on('uncaughtException', (error) => {
    stderr.write(errorView(toRoundfixError(error), env.ROUNDFIX_DEBUG === '1'));
    process.exit(1);
  });
  const cwd = ifExists(() => process.cwd());
  if (cwd === undefined) {
    stderr.write('roundfix: the current folder has been deleted\n  next: Change to one that exists.\n');
    return 2;
  }
  return dispatch({ stdin, stdout, stderr, env, args, commands, cwd, colorDepth: 1 });
}
