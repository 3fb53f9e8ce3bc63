import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';

/** One simple command of a shell line, as far as it can be read without running it. */
export interface SimpleCommand {
  /** The program and its arguments, unquoted, without the assignments that lead up to them. Redirections follow. */
  words: string[];
  /** It reads another command's output. */
  piped: boolean;
}

const LEADING = /^([A-Za-z_]\w*=|(exec|env|cross-env)$)/;
const LONGEST_SCRIPT = 100_000;

/** The simple commands of a line or a script, in order, with those that its words and functions hold. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  function visit(node: SyntaxNode, piped: boolean): void {
    if (node.type === 'Command') commands.push({ words: wordsOf(node), piped });
    if (node.type === 'TestCommand') commands.push({ words: ['[[', ...operandsOf(node)], piped });
    const first = node.type === 'Pipeline' ? node.commands[0] : undefined;
    forEachChild(node, (child) => visit(child, first ? piped || child !== first : piped && node.type !== 'Command'));
  }
  visit(parse(script.slice(0, LONGEST_SCRIPT)), false);
  return commands.filter(({ words }) => words.length > 0);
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
