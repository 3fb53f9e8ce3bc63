import { Chalk, type ChalkInstance } from 'chalk';

interface FlagInfo {
  names: string[];
  /** What its value is called; a switch has none. */
  value: string | undefined;
  description: string;
  required: boolean;
  hidden: boolean;
}

export interface CommandInfo {
  /** Its words, such as `spec check`. */
  name: string;
  /** Its name, and any others that it answers to. */
  paths: string[];
  category: string;
  description: string;
  paragraphs: string[];
  examples: { label: string; line: string }[];
  operands: { name: string; required: boolean; many: boolean }[];
  flags: FlagInfo[];
}

const WIDTH = 100;
const JOBS = ['Daily', 'Specs', 'Repair', 'Pull requests', 'Review and TDD', 'Delivery', 'Runs', 'Storage', 'Set-up'];
/** The commands of daily use, by name, each as it is usually typed. */
const DAILY: Record<string, Record<string, string>> = {
  'Hand over a job': { do: '"<request>"', status: '', answer: '<id> "<text>"', stop: '<run-id>' },
  'Larger work': { 'spec new': '<slug>', implement: '--spec <slug>' },
  'Work that exists': { repair: '', review: '', verify: '--diff <base>', watch: '--pr <n>' },
  'Set-up': { init: '', doctor: '' },
};

/** The commands whose words begin with `words`. */
export function commandsUnder(words: string[], all: CommandInfo[]): CommandInfo[] {
  return all.filter(({ paths }) => paths.some((path) => words.every((word, index) => path.split(' ')[index] === word)));
}

export function byJob(all: CommandInfo[]): [string, CommandInfo[]][] {
  const jobs = [...new Set([...JOBS, ...all.map(({ category }) => category)])];
  const groups = jobs.map((job): [string, CommandInfo[]] => [job, all.filter(({ category }) => category === job)]);
  return groups.filter(([, commands]) => commands.length > 0);
}

export function operandsOf({ operands }: CommandInfo): string {
  const shown = operands.map(
    ({ name, required, many }) => (required ? `<${name}>` : `[${name}]`) + (many ? '...' : ''),
  );
  return shown.join(' ');
}

export function flagLabel({ names, value }: FlagInfo): string {
  return names.join(', ') + (value ? ` <${value}>` : '');
}

export function synopsis(info: CommandInfo): string {
  const required = info.flags.filter((flag) => flag.required).map(flagLabel);
  const optional = info.flags.some((flag) => !flag.required && !flag.hidden) ? '[options]' : '';
  return ['roundfix', info.name, operandsOf(info), ...required, optional].filter(Boolean).join(' ');
}

export function dailyHelp(all: CommandInfo[], version: string, color: boolean): string {
  const paint = painter(color);
  const groups = Object.entries(DAILY).map(([title, typed]) => {
    const rows = Object.entries(typed).flatMap(([name, rest]) =>
      all.flatMap((info): [string, string][] =>
        info.name === name ? [[`${name} ${rest}`.trim(), info.description]] : [],
      ),
    );
    return { title, rows };
  });
  const width = Math.max(...groups.flatMap(({ rows }) => rows.map(([term]) => term.length)));
  return [
    ...opening(version, paint),
    ...groups.map(({ title, rows }) => block(title, table(rows, paint, width), paint)),
    `Run \`roundfix help <command>\` for its options, and \`roundfix help --all\` for all ${all.length} commands.`,
  ].join('\n\n');
}

export function overviewHelp(all: CommandInfo[], version: string, color: boolean): string {
  const paint = painter(color);
  const width = Math.max(...all.map(({ name }) => name.length));
  return [
    ...opening(version, paint),
    ...byJob(all).map(([job, commands]) => block(job, listing(commands, paint, width), paint)),
    'Run `roundfix help <command>` for its options and examples.',
  ].join('\n\n');
}

function opening(version: string, paint: ChalkInstance): string[] {
  return [
    `${paint.bold(`Roundfix ${version}`)}: an agent proposes, your checks judge, and only what was judged lands.`,
    block('Usage', '  roundfix <command> [options]', paint),
  ];
}

export function familyHelp(words: string[], all: CommandInfo[], color: boolean): string {
  const paint = painter(color);
  const family = commandsUnder(words, all);
  const examples = family.flatMap((info) => info.examples.slice(0, 1).map(({ line }) => `  ${line}`));
  return [
    block('Usage', `  roundfix ${words.join(' ')} <command> [options]`, paint),
    block('Commands', listing(family, paint), paint),
    block('Examples', examples.join('\n'), paint),
    `Run \`roundfix help ${words.join(' ')} <command>\` for its options.`,
  ].join('\n\n');
}

export function commandHelp(info: CommandInfo, all: CommandInfo[], color: boolean): string {
  const paint = painter(color);
  const flags = info.flags.filter(({ hidden }) => !hidden);
  const subcommands = commandsUnder(info.name.split(' '), all).filter(({ name }) => name !== info.name);
  const examples = info.examples.map(({ label, line }) => `  ${paint.dim(`# ${label}`)}\n  ${line}`);
  const parts = [
    wrap(`${info.description}.`, 0),
    block('Usage', `  ${synopsis(info)}`, paint),
    ...info.paragraphs.map((paragraph) => wrap(paragraph, paragraph.startsWith('- ') ? 2 : 0)),
    block(
      'Options',
      table(
        flags.map((flag) => [flagLabel(flag), flag.description]),
        paint,
      ),
      paint,
    ),
    block('Commands', listing(subcommands, paint), paint),
    block('Examples', examples.join('\n\n'), paint),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function painter(color: boolean): ChalkInstance {
  return new Chalk({ level: color ? 1 : 0 });
}

function block(title: string, body: string, paint: ChalkInstance): string {
  return body === '' ? '' : `${paint.bold(`${title}:`)}\n${body}`;
}

function listing(commands: CommandInfo[], paint: ChalkInstance, width?: number): string {
  return table(
    commands.map(({ name, description }) => [name, description]),
    paint,
    width,
  );
}

function table(rows: [string, string][], paint: ChalkInstance, least = 0): string {
  const width = Math.max(least, ...rows.map(([term]) => term.length));
  const line = ([term, text]: [string, string]): string =>
    `  ${paint.cyan(term.padEnd(width))}  ${wrap(text, width + 4, width + 4)}`.trimEnd();
  return rows.map(line).join('\n');
}

/** Breaks `text`, which starts in column `start`, into lines; the later ones are indented. */
function wrap(text: string, indent: number, start = 0): string {
  const [first = '', ...words] = text.split(/\s+/);
  let wrapped = first;
  let column = start + first.length;
  for (const word of words) {
    const fits = column + 1 + word.length <= WIDTH;
    wrapped += fits ? ` ${word}` : `\n${' '.repeat(indent)}${word}`;
    column = (fits ? column + 1 : indent) + word.length;
  }
  return wrapped;
}
