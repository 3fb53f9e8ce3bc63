import { posix } from 'node:path';
import { parseArgs } from 'node:util';

/** A rule with its recipe, a variable's definition, or other text. Joined, the parts are the file again. */
interface MakePart {
  text: string;
  targets: string[];
  prerequisites: string[];
  /** A rule's commands, or a variable's value, as shell. */
  body: string;
  variable?: string;
}

export const MAKEFILE_NAMES = ['GNUmakefile', 'makefile', 'Makefile'];

const VARIABLE = /\$[({](\w+)[)}]/g;
const INCLUDE = /^ *[-s]?include[ \t]+([^=:#\n][^#\n]*)/;
const MOST_FILES = 50;
const MOST_EXPANSIONS = 1000;
/** Lines that may stand inside a recipe, without a tab. */
const INTERRUPTION = /^(#|\s*$| *(ifn?(eq|def)|else|endif)\b)/;

export function parseMakefile(text: string): MakePart[] {
  const parts: MakePart[] = [];
  let rule: MakePart | undefined;
  // A part begins at each line that is neither a recipe's nor the continuation of the one before.
  for (const written of text.split(/(?<=[^\\]\n)(?=[^\t])/)) {
    const part = readPart(written);
    parts.push(part);
    if (!INTERRUPTION.test(written.split('\n', 1)[0] ?? '')) rule = part.targets.length > 0 ? part : undefined;
    else if (rule && (written.includes('\n\t') || (/^ *endif\b/.test(written) && isInCondition(rule)))) {
      const rest = parts.splice(parts.indexOf(rule) + 1);
      rule.text += rest.map((each) => each.text).join('');
      rule.body = [rule.body, part.body].filter(Boolean).join('\n');
    }
  }
  return parts;
}

/** The parts of the makefiles `names` in `folder`, with those of each file that they include in its place. */
export async function readMakefiles(
  folder: string,
  names: readonly string[],
  read: (path: string) => Promise<string | undefined>,
): Promise<(MakePart & { path: string })[]> {
  const parts: (MakePart & { path: string })[] = [];
  const seen = new Set<string>();
  async function include(name: string): Promise<void> {
    const path = posix.join(folder, name);
    if (seen.has(path) || seen.size >= MOST_FILES) return;
    seen.add(path);
    for (const part of parseMakefile((await read(path)) ?? '')) {
      parts.push({ ...part, path });
      const included = INCLUDE.exec(part.text.replaceAll('\\\n', ' '))?.[1];
      for (const each of included ? wordsOf(expandRecipe(included, parts)) : []) await include(each);
    }
  }
  for (const name of names) await include(name);
  return parts;
}

/** What `make`, started in `from` with these arguments, is asked for. */
export function makeArguments(
  args: readonly string[],
  from: string,
): { folder: string; files: string[]; goals: string[] } {
  const valued = (short: string) => ({ type: 'string', multiple: true, short }) as const;
  const options = { directory: valued('C'), file: valued('f'), makefile: valued('f'), 'include-dir': valued('I') };
  // What follows `-j` in its word is a number, however it is spelled, and no further flags.
  const read = args.filter((word) => !/^-[^-CfI]*[jlO]/.test(word));
  const { values, positionals } = parseArgs({ args: read, options, strict: false });
  return {
    folder: posix.join(from, ...(values.directory ?? []).map(String)),
    files: [...(values.file ?? []), ...(values.makefile ?? [])].map(String),
    goals: positionals.filter((word) => !/=|^\d+$/.test(word)),
  };
}

function readPart(text: string): MakePart {
  const [head = '', ...recipe] = text.replaceAll('\\\n', ' ').split('\n');
  const [, variable, value = ''] = /^(?:export |override )?([\w.]+) *[:?+]{0,2}=(.*)/.exec(head) ?? [];
  if (variable) return { text, targets: [], prerequisites: [], body: value.trim(), variable };
  const [, targets = '', needs = '', inline = ''] = /^([^#:=\t][^#:=]*)::?([^;#]*);?([^#]*)/.exec(head) ?? [];
  const body = [inline, ...recipe].map((line) => line.trim().replace(/^[@+]+/, '')).filter(Boolean);
  return { text, targets: wordsOf(targets), prerequisites: wordsOf(needs), body: body.join('\n') };
}

function isInCondition({ text }: MakePart): boolean {
  return text.split(/^ *ifn?(?:eq|def)\b/m).length > text.split(/^ *endif\b/m).length;
}

/** The names of the variables that a text uses. */
export function variablesIn(text: string): string[] {
  return Array.from(text.matchAll(VARIABLE), (match) => match[1] ?? '');
}

/** A recipe as the shell gets it, as far as plain variables go. */
export function expandRecipe(body: string, parts: readonly MakePart[]): string {
  let left = MOST_EXPANSIONS;
  const expand = (text: string, within: readonly string[]): string =>
    text.replace(VARIABLE, (_, name: string) => {
      const value = within.includes(name) || left-- <= 0 ? undefined : parts.findLast((part) => part.variable === name);
      return value ? expand(value.body, [...within, name]) : name === 'MAKE' ? 'make' : name;
    });
  return expand(body, []).replaceAll('$$', '$');
}

function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}
