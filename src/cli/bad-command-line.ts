import { RoundfixError } from '../system/errors.ts';
import { nearest } from '../system/nearest.ts';
import { oneLine } from '../system/text.ts';
import { type CommandInfo, commandsUnder, familyHelp, operandsOf, synopsis } from '../views/help.ts';
import { describeCommand, describeCommands } from './catalog.ts';
import type { CliContext, Commands } from './command.ts';
import { beforeDashes } from './command-line.ts';

const USAGE_EXIT = 2;
/** Operands that are prose. */
const TEXT = ['request', 'text'];

/** Says why a command line could not be parsed, and returns the exit code. `words` are those before its flags. */
export function refuseCommandLine(
  words: string[],
  named: Commands[number] | undefined,
  error: unknown,
  context: CliContext,
): number {
  const info = named && describeCommand(named);
  if (!named || !info || isMistypedSubcommand(words, info, context)) return refuseUnknown(words, context);
  const command = new named();
  command.context = context;
  const hint = `${synopsis(info)}\nRun \`roundfix help ${info.name}\` for its options and examples.`;
  return command.fail(new RoundfixError('usage', explain(error, info, context.args), { hint }));
}

/** For words that name no command, or only a family of them. */
export function refuseUnknown(words: string[], { args, commands, stderr }: CliContext): number {
  const all = describeCommands(commands);
  const known = words.findIndex((_, index) => commandsUnder(words.slice(0, index + 1), all).length === 0);
  if (known < 0 && words.length > 0) {
    stderr.write(`roundfix: "${words.join(' ')}" needs a subcommand\n\n${familyHelp(words, all, false)}\n`);
    return USAGE_EXIT;
  }
  const family = words.slice(0, Math.max(known, 0));
  const typed = oneLine(words[known] ?? args[0] ?? '', 80);
  const meant = likelyMeant(family, typed, all);
  stderr.write(`roundfix: unknown command "${[...family, typed].join(' ')}"\n`);
  if (meant) stderr.write(`Did you mean "roundfix ${meant}"?\n`);
  stderr.write(`Run \`${['roundfix help', ...family].join(' ')}\` to list the commands.\n`);
  return USAGE_EXIT;
}

function isMistypedSubcommand(words: string[], info: CommandInfo, { commands }: CliContext): boolean {
  const path = info.name.split(' ');
  const hasSubcommands = commandsUnder(path, describeCommands(commands)).length > 1;
  return hasSubcommands && info.operands.length === 0 && words.length > path.length;
}

function likelyMeant(family: string[], typed: string, all: CommandInfo[]): string | undefined {
  if (family.length === 0 && typed.replace(/^-+/, '') === 'version') return '--version';
  const names = commandsUnder(family, all).map(({ name }) => name);
  const choices = names.flatMap((name) => name.split(' ')[family.length] ?? []);
  const word = nearest(typed, choices) ?? choices.find((choice) => typed.length > 2 && choice.startsWith(typed));
  return word ? [...family, word].join(' ') : names.find((name) => name.endsWith(` ${typed}`));
}

/** Flags are looked at directly, since clipanion's own reason is vague once it has tried several readings. */
function explain(error: unknown, info: CommandInfo, args: string[]): string {
  const options = beforeDashes(args);
  const misuse = options.map((arg, index) => misuseOf(arg, options[index + 1], info)).find(Boolean);
  if (misuse) return misuse;
  const given = options.map((arg) => arg.split('=')[0]);
  const missing = info.flags.filter(({ required, names }) => required && !names.some((name) => given.includes(name)));
  const reason = oneLine((error instanceof Error ? error.message : String(error)).split('\n')[0] ?? '');
  const extra = /^Extraneous positional argument \((".*")\)/.exec(reason)?.[1];
  const quote = info.operands.some(({ name }) => TEXT.includes(name)) ? '; text of several words needs quotes' : '';
  if (extra) return `unexpected argument ${extra}${quote}`;
  if (missing.length > 0) return `missing ${missing.map(({ names }) => names.at(-1)).join(' and ')}`;
  if (reason.startsWith('Not enough positional')) return `missing ${operandsOf(info)}`;
  return reason.startsWith('Command not found') ? `these arguments do not fit the command${quote}` : reason;
}

function misuseOf(arg: string, next: string | undefined, { flags }: CommandInfo): string | undefined {
  if (!/^-./.test(arg)) return undefined;
  const [name = '', value] = arg.split('=');
  const flag =
    flags.find(({ names }) => names.includes(name)) ??
    flags.find((each) => !each.value && each.names.includes(name.replace('--no-', '--')));
  if (!flag)
    return unknownFlag(
      name,
      flags.flatMap(({ names }) => names),
    );
  if (!flag.value) return value === undefined || /^(true|false)$/.test(value) ? undefined : `${name} takes no value`;
  if (value !== undefined) return undefined;
  if (next === undefined) return `${name} needs a value`;
  return /^-./.test(next) ? `${name} needs a value; write one that starts with a dash as ${name}=<value>` : undefined;
}

function unknownFlag(typed: string, names: string[]): string {
  const word = typed.replace(/^-+/, '');
  const words = names.flatMap((name) => (name.startsWith('--') ? name.slice(2) : []));
  const meant = nearest(word, words) ?? words.find((known) => word.length > 2 && known.startsWith(word));
  return `unknown flag ${oneLine(typed, 80)}${meant ? `; did you mean --${meant}?` : ''}`;
}
