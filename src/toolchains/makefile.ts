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

export function parseMakefile(text: string): MakePart[] {
  // A part begins at each line that is neither a recipe's nor the continuation of the one before.
  return text.split(/(?<=[^\\]\n)(?=[^\t])/).map((part) => {
    const [head = '', ...recipe] = part.replaceAll('\\\n', ' ').split('\n');
    const [, variable, value = ''] = /^(?:export |override )?([\w.]+) *[:?+]{0,2}=(.*)/.exec(head) ?? [];
    if (variable) return { text: part, targets: [], prerequisites: [], body: value.trim(), variable };
    const [, targets = '', needs = '', inline = ''] = /^([^#:=\t][^#:=]*)::?([^;#]*);?([^#]*)/.exec(head) ?? [];
    const body = [inline, ...recipe].map((line) => line.trim().replace(/^[@+]+/, '')).filter(Boolean);
    return { text: part, targets: wordsOf(targets), prerequisites: wordsOf(needs), body: body.join('\n') };
  });
}

/** The names of the variables that a text uses. */
export function variablesIn(text: string): string[] {
  return Array.from(text.matchAll(/\$[({](\w+)[)}]/g), (match) => match[1] ?? '');
}

/** A recipe as the shell gets it, as far as plain variables go. */
export function expandRecipe(body: string, parts: readonly MakePart[]): string {
  const definitionOf = (name: string): string =>
    parts.findLast((part) => part.variable === name)?.body ?? (name === 'MAKE' ? 'make' : name);
  return body.replace(/\$[({](\w+)[)}]/g, (_, name: string) => definitionOf(name)).replaceAll('$$', '$');
}

function wordsOf(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}
