import { Builtins, Cli } from 'clipanion';
import { version } from '../../package.json';
import { errorCode } from '../system/errors.ts';
import { wantsColor } from '../views/color.ts';
import type { CliContext } from './command.ts';
import { commands } from './commands.ts';

export async function main(args: string[]): Promise<number> {
  const { stdin, stdout, stderr, env } = process;
  for (const stream of [stdout, stderr]) {
    stream.on('error', (error) => {
      if (errorCode(error) !== 'EPIPE' && errorCode(error) !== 'EIO') throw error;
    });
  }
  const enableColors = wantsColor(env, stdout);
  const cli = Cli.from<CliContext>([Builtins.HelpCommand, ...commands], {
    binaryName: 'roundfix',
    binaryLabel: 'Roundfix',
    binaryVersion: version,
    enableColors,
  });
  const context = { stdin, stdout, stderr, env, args, cwd: process.cwd(), colorDepth: enableColors ? 8 : 1 };
  let command: ReturnType<typeof cli.process>;
  try {
    command = cli.process(args.length === 0 ? ['--help'] : args, context);
  } catch (error) {
    stderr.write(`roundfix: ${error instanceof Error ? error.message : error}\n`);
    return 2;
  }
  return cli.run(command, context);
}
