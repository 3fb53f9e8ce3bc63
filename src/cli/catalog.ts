import { Command } from 'clipanion';
import type { CommandInfo } from '../views/help.ts';
import type { Commands } from './command.ts';

/** The calls that an option makes to declare itself to clipanion's parser. */
interface Declarations {
  addOption(option: {
    names: string[];
    arity?: number;
    description?: string;
    hidden?: boolean;
    required?: boolean;
  }): void;
  addPositional(operand: { name: string; required?: boolean }): void;
  addRest(operand: { name: string; required?: number }): void;
}

interface DeclaredOption {
  definition(declarations: Declarations, key: string): void;
}

/** What to call a flag's value, where its own last word will not do. Completion offers values by these names too. */
const VALUE_NAMES = Object.entries({
  slug: /^(spec|by)$/,
  agent: /^(reviewers|fallback)$/,
  category: /^remove$/,
  id: /^task$/,
  'run-id': /^run-id$/,
  n: /^(pr|best-of|limit|turns|round|max-(rounds|retries|tokens|checks))$/,
  seconds: /timeout$/,
  date: /^(since|until)$/,
  version: /^reset-to$/,
  digest: /^confirm-plan$/,
  command: /^(cmd|verify)$/,
  revision: /^(base|diff|to|fixed-by)$/,
  path: /^(dir|artifact-dir|file|event|plan|repo|export|import)$/,
  text: /^(reason|note|evidence|prompt|approval)$/,
  value: /^(from|filter|decision)$/,
});

/** The commands that help lists: those with a `usage`. */
export function describeCommands(commands: Commands): CommandInfo[] {
  return commands.filter(({ usage }) => usage).map(describeCommand);
}

/** A command as plain data, read from the same options that parse it. */
export function describeCommand(command: Commands[number]): CommandInfo {
  const { category = '', description = '', details = '', examples = [] } = command.usage ?? {};
  const info: CommandInfo = {
    paths: (command.paths ?? []).map((path) => path.join(' ')),
    name: command.paths?.[0]?.join(' ') ?? '',
    category,
    description: description.trim().replace(/\s+/g, ' ').replace(/\.$/, ''),
    paragraphs: paragraphsOf(details),
    examples: examples.map(([label, line]) => ({ label, line: line.replaceAll('$0', 'roundfix') })),
    operands: [],
    flags: [],
  };
  const declarations = recordInto(info);
  // Its own options come before those that it shares with other commands.
  const shared = new Set(Object.keys(new (Object.getPrototypeOf(command))()));
  const fields = Object.entries(new command()).sort(([a], [b]) => Number(shared.has(a)) - Number(shared.has(b)));
  for (const [key, field] of fields) {
    if (isOption(field)) field.definition(declarations, key);
  }
  return info;
}

function recordInto({ flags, operands }: CommandInfo): Declarations {
  const dashed = (name: string): string => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  return {
    addOption({ names, arity, description = '', hidden = false, required = false }) {
      flags.push({ names, value: arity ? valueName(names) : undefined, description, hidden, required });
    },
    addPositional({ name, required = true }) {
      operands.push({ name: dashed(name), required, many: false });
    },
    addRest({ name, required }) {
      operands.push({ name: dashed(name), required: Boolean(required), many: true });
    },
  };
}

function valueName(names: string[]): string {
  const name = names.find((each) => each.startsWith('--'))?.slice(2) ?? 'value';
  return VALUE_NAMES.find(([, pattern]) => pattern.test(name))?.[0] ?? name.slice(name.lastIndexOf('-') + 1);
}

function isOption(field: unknown): field is DeclaredOption {
  return typeof field === 'object' && field !== null && Command.isOption in field;
}

/** Blank lines and bullets start a paragraph; other line ends and the source's indentation mean nothing. */
function paragraphsOf(details: string): string[] {
  const unindented = details.replace(/^[ \t]+/gm, '').trim();
  return unindented === '' ? [] : unindented.split(/\n\n+|\n(?=- )/).map((text) => text.replaceAll('\n', ' '));
}
