import type { Node } from 'web-tree-sitter';
import { unquoted } from '../../toolchains/nodes.ts';
import { commentsIn, type Source } from '../../toolchains/syntax.ts';

/** The smallest part of a file that means something. Comments are none. */
export interface Token {
  /** A string's is without its quotes. */
  text: string;
  role: 'name' | 'value' | 'syntax';
  node: Node;
}

/** A stretch of a file, as a node is. */
export interface Span {
  startIndex: number;
  endIndex: number;
}

const NAME = /identifier$|^(name|constant|variable_name|hash_key_symbol|shorthand_property_identifier_pattern)$/;
const INTERPOLATION = /substitution$|^interpolation$|expansion$/;
const STRING_PART = /^string_(content|fragment)$/;

export function tokensIn(source: Source): Token[] {
  const { strings, literals } = source.syntax;
  const comments = new Set(commentsIn(source).map(({ id }) => id));
  const tokens: Token[] = [];
  for (let left = [source.root], node = left.pop(); node; node = left.pop()) {
    if (comments.has(node.id) || node.isMissing) continue;
    const { type } = node;
    const isString = strings.includes(type) && !node.namedChildren.some((part) => INTERPOLATION.test(part.type));
    if (isString || literals.includes(type) || STRING_PART.test(type)) {
      tokens.push({ text: unquoted(node), role: 'value', node });
    } else if (node.childCount > 0) for (const child of node.children.toReversed()) left.push(child);
    else if (node.text.trim() !== '') tokens.push({ text: node.text, role: roleOf(node), node });
  }
  return tokens;
}

/** To the shell's grammar, a command's name and its bare arguments are all words. */
function roleOf({ type, parent, text }: Node): Token['role'] {
  if (type !== 'word') return NAME.test(type) ? 'name' : 'syntax';
  if (/^(command_name|function_definition)$/.test(parent?.type ?? '')) return 'name';
  return text.startsWith('-') ? 'syntax' : 'value';
}

/** The tokens that lie in a span. */
export function tokensWithin(tokens: readonly Token[], { startIndex, endIndex }: Span): Token[] {
  const firstFrom = (index: number): number => {
    let [low, high] = [0, tokens.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((tokens[middle]?.node.startIndex ?? 0) < index) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return tokens.slice(firstFrom(startIndex), firstFrom(endIndex));
}

export function contains(outer: Span, inner: Span): boolean {
  return outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

export function spanOf(nodes: readonly Node[]): Span {
  return { startIndex: nodes[0]?.startIndex ?? 0, endIndex: nodes.at(-1)?.endIndex ?? 0 };
}

export function textsOf(tokens: readonly Token[], role: Token['role']): string[] {
  return tokens.flatMap((token) => (token.role === role ? token.text : []));
}

/** Tokens without what a formatter or a linter's own fix may change. */
export function wordsOf(tokens: readonly Token[]): string[] {
  return tokens.flatMap(({ text, role, node }) => {
    if (role === 'value') return node.text === text && !STRING_PART.test(node.type) ? text : `"${text}"`;
    if (role === 'syntax' && /^([,;(){}]|[a-z]?['"`]+|var|let|const|final|mut)$/.test(text)) return [];
    return text.replace(/^([!=]=)=$/, '$1');
  });
}

/** A text with some spans replaced. One that begins inside an earlier one is left out. */
export function splice(text: string, edits: readonly (readonly [Span, string])[]): string {
  let [result, at] = ['', 0];
  for (const [{ startIndex, endIndex }, replacement] of edits.toSorted(([a], [b]) => a.startIndex - b.startIndex)) {
    if (startIndex >= at) result += text.slice(at, startIndex) + replacement;
    at = Math.max(at, endIndex);
  }
  return result + text.slice(at);
}
