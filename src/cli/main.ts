import { Cli } from 'clipanion';
import { errorCode } from '../system/errors.ts';
import { ifExists } from '../system/files.ts';
import { describeCommand } from './catalog.ts';
import type { CliContext, Commands } from './command.ts';
import { commands } from './commands.ts';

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
  const context: CliContext = { stdin, stdout, stderr, env, args, commands, cwd, colorDepth: 1 };
  const line = asksForHelp(args) ? ['help', ...leadingWords(args), ...args.filter((arg) => arg === '--all')] : args;
  // Only the command that was named is compiled, which keeps start-up short and its errors specific.
  const named = commandsNamedBy(line);
  const cli = Cli.from<CliContext>(named, { binaryName: 'roundfix' });
  let command: ReturnType<typeof cli.process>;
  try {
    command = cli.process(
      line.flatMap((arg) => spellSwitch(arg, named)),
      context,
    );
  } catch (error) {
    const { refuseCommandLine } = await import('./bad-command-line.ts');
    return refuseCommandLine(leadingWords(line), named[0], error, context);
  }
  return cli.run(command, context);
}

function asksForHelp(args: string[]): boolean {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return args.length === 0 || flags.includes('--help') || flags.includes('-h');
}

function leadingWords(args: string[]): string[] {
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  return firstFlag < 0 ? args : args.slice(0, firstFlag);
}

/** The commands with the longest path that `args` starts with. */
function commandsNamedBy(args: string[]): Commands {
  const matched = ({ paths = [] }: Commands[number]): number =>
    Math.max(0, ...paths.map((path) => (path.every((word, index) => args[index] === word) ? path.length : 0)));
  const longest = Math.max(1, ...commands.map(matched));
  return commands.filter((command) => matched(command) === longest);
}

/** Scripts written for Go's flags say `--until-clean=false` where clipanion wants `--no-until-clean`. */
function spellSwitch(arg: string, named: Commands): string[] {
  const [, name = '', value] = /^(--[a-z-]+)=(true|false)$/.exec(arg) ?? [];
  const isSwitch = (command: Commands[number]): boolean =>
    describeCommand(command).flags.some((flag) => flag.names.includes(name) && flag.value === undefined);
  if (value === undefined || !named.some(isSwitch)) return [arg];
  if (value === 'true') return [name];
  return name.startsWith('--no-') ? [] : [name.replace('--', '--no-')];
}
