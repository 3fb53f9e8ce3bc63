import { Cli } from 'clipanion';
import { describeCommand } from './catalog.ts';
import type { CliContext, Commands } from './command.ts';
import { beforeDashes } from './command-line.ts';

/** Runs the command line in `context.args`, and returns its exit code. */
export async function dispatch(context: CliContext): Promise<number> {
  const { args, commands } = context;
  const line = asksForHelp(args) ? ['help', ...leadingWords(args), ...args.filter((arg) => arg === '--all')] : args;
  // Only the command that was named is compiled, which keeps start-up short and its errors specific.
  const named = commandsNamedBy(line, commands);
  const cli = Cli.from<CliContext>(named, { binaryName: 'roundfix' });
  let command: ReturnType<typeof cli.process>;
  try {
    command = cli.process(
      line.flatMap((arg) => spellSwitch(asText(arg), named)),
      context,
    );
  } catch (error) {
    const { refuseCommandLine } = await import('./bad-command-line.ts');
    return refuseCommandLine(leadingWords(line), named[0], error, context);
  }
  return cli.run(command, context);
}

function asksForHelp(args: string[]): boolean {
  const flags = beforeDashes(args);
  return args.length === 0 || flags.includes('--help') || flags.includes('-h');
}

function leadingWords(args: string[]): string[] {
  const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
  return firstFlag < 0 ? args : args.slice(0, firstFlag);
}

/** The commands with the longest path that `args` starts with. */
export function commandsNamedBy(args: string[], commands: Commands): Commands {
  const matched = ({ paths = [] }: Commands[number]): number =>
    Math.max(0, ...paths.map((path) => (path.every((word, index) => args[index] === word) ? path.length : 0)));
  const longest = Math.max(1, ...commands.map(matched));
  return commands.filter((command) => matched(command) === longest);
}

/** No flag's name holds a space, so "- a list" and "--limit is ignored" are text, which clipanion would refuse. */
function asText(arg: string): string {
  return /^-[^=]*\s/.test(arg) ? ` ${arg}` : arg;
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
