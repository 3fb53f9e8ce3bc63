/** A rule with its recipe, a variable's definition, or other text. Joined, the parts are the file again. */
export interface MakePart {
  text: string;
  targets: string[];
  prerequisites: string[];
  /** A rule's commands, or a variable's value, as shell. */
  body: string;
  variable?: string;
}

export const MAKEFILE_NAMES = ['GNUmakefile', 'makefile', 'Makefile'];

const VARIABLE = /\$[({](\w+)[)}]/g;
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
