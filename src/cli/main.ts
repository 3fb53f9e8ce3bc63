import { errorCode } from '../system/errors.ts';
import { ifExists } from '../system/files.ts';
import { commands } from './commands.ts';
import { dispatch } from './dispatch.ts';

export async function main(args: string[]): Promise<number> {
  const { stdin, stdout, stderr, env } = process;
  for (const stream of [stdout, stderr]) {
    stream.on('error', (error) => {
      if (!['EPIPE', 'EIO', 'ECONNRESET'].includes(errorCode(error) ?? '')) throw error;
    });
  }
  const cwd = ifExists(() => process.cwd());
  if (cwd === undefined) {
    stderr.write('roundfix: the current folder has been deleted\n  next: Change to one that exists.\n');
    return 2;
  }
  return dispatch({ stdin, stdout, stderr, env, args, commands, cwd, colorDepth: 1 });
}
