import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { shellQuote } from '../system/text.ts';

/** One simple command of a shell line, as far as it can be read without running it. */
export interface SimpleCommand {
  /** The program and its arguments, unquoted, without the assignments that lead up to them. Redirections follow. */
  words: string[];
  /** It reads another command's output. */
  piped: boolean;
  /** Its output becomes a word of another command. */
  substituted?: boolean;
  /** The subshells that it is in, outermost first, each by its place in the script. A `cd` ends with its subshell. */
  subshells: readonly number[];
}

/** A word that comes before the program: an assignment, or what passes those on. */
export const LEADING = /^([A-Za-z_]\w*=|(exec|env|cross-env)$)/;
const LONGEST_SCRIPT = 100_000;

/** The simple commands of a line or a script, in order, with those that its words and functions hold. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const substitutions = new Set<number>();
  let count = 0;
  function visit(node: SyntaxNode, piped: boolean, outer: readonly number[]): void {
    const subshells = node.type === 'Subshell' || node.type === 'CommandExpansion' ? [...outer, count++] : outer;
    if (node.type === 'CommandExpansion') substitutions.add(count - 1);
    const substituted = subshells.some((each) => substitutions.has(each));
    if (node.type === 'Command') commands.push({ words: wordsOf(node), piped, substituted, subshells });
    if (node.type === 'TestCommand') commands.push({ words: ['[[', ...operandsOf(node)], piped, subshells });
    const first = node.type === 'Pipeline' ? node.commands[0] : undefined;
    forEachChild(node, (child) =>
      visit(child, first ? piped || child !== first : piped && node.type !== 'Command', subshells),
    );
  }
  visit(parse(script.slice(0, LONGEST_SCRIPT)), false, []);
  return commands.filter(({ words }) => words.length > 0);
}

/** `command` as one line for a shell at the top of the project. */
export function inFolder(folder: string, command: string): string {
  return folder === '' ? command : `cd ${shellQuote(folder.replace(/^-/, './-'))} && ${command}`;
}

/** The reverse of `inFolder`. */
export function splitFolder(line: string): { folder: string; rest: string } {
  const [program, folder = ''] = line.startsWith('cd ') ? (simpleCommands(line)[0]?.words ?? []) : [];
  const opening = inFolder(folder, '');
  return program && line.startsWith(opening)
    ? { folder, rest: line.slice(opening.length) }
    : { folder: '', rest: line };
}

function wordsOf({ name, args, redirects }: Command): string[] {
  const words = [...(name ? [name] : []), ...args].map((word) => (word.type === 'Word' ? word.value : word.text));
  const start = words.findIndex((word) => !LEADING.test(word));
  return start < 0 ? [] : [...words.slice(start), ...redirects.flatMap(spell)];
}

/** A redirection as the words `2>` and `errors.log`, or as the one word `2>&1`. */
function spell(redirection: Redirection): string[] {
  if (redirection.type === 'HereDoc') return [redirection.operator];
  const { descriptor, operator, target } = redirection;
  const words = [`${descriptor?.type === 'FileDescriptor' ? descriptor.value : ''}${operator}`, target?.value ?? ''];
  return operator.endsWith('&') ? [words.join('')] : words;
}

function operandsOf(node: SyntaxNode): string[] {
  if (node.type === 'Word') return [node.value];
  const words: string[] = [];
  forEachChild(node, (child) => words.push(...operandsOf(child)));
  return words;
}
