import type { Node } from 'web-tree-sitter';
import type { Syntax, Toolchain } from './toolchain.ts';
import { TOOLCHAINS } from './toolchains.ts';

/** A file, parsed. Its tree is freed when nothing refers to it or to any of its nodes. */
export interface Source {
  path: string;
  text: string;
  root: Node;
  toolchain: Toolchain;
  syntax: Syntax;
}

/** A longer file is generated. */
const LONGEST_SOURCE = 2 * 2 ** 20;
/** Longer lines are generated too, and would make patterns slow. */
const LONGEST_LINE = 400;

/** Undefined for a language with no grammar. A file with mistakes has a tree too, whose `root.hasError`. */
export async function parseSource(path: string, text: string): Promise<Source | undefined> {
  const found = text.length > LONGEST_SOURCE ? undefined : grammarFor(path, text);
  if (!found) return undefined;
  const { toolchain, syntax, grammar } = found;
  const { parserFor } = await import('./parsers.ts');
  const tree = (await parserFor(grammar)).parse(syntax.prepare?.(text) ?? text);
  return tree ? { path, text, root: tree.rootNode, toolchain, syntax } : undefined;
}

/** A file's lines with comments and docstrings blanked, each still at its number. With no grammar, as written. */
export async function codeLines(path: string, text: string): Promise<string[]> {
  const source = await parseSource(path, text);
  return source ? linesWithoutComments(source) : toLines(text);
}

export function linesWithoutComments(source: Source): string[] {
  let [code, at] = ['', 0];
  for (const { startIndex, endIndex } of commentsIn(source)) {
    if (startIndex < at) continue;
    code += source.text.slice(at, startIndex) + source.text.slice(startIndex, endIndex).replace(/[^\n]+/g, '');
    at = endIndex;
  }
  return toLines(code + source.text.slice(at));
}

/** Comments and docstrings, in order. */
export function commentsIn({ root, syntax: { comments, strings, isDocstring } }: Source): Node[] {
  const candidates = root.descendantsOfType([...comments, ...(isDocstring ? strings : [])]);
  return candidates.filter((node) => comments.includes(node.type) || isDocstring?.(node));
}

function toLines(text: string): string[] {
  return text.split('\n').map((line) => line.slice(0, LONGEST_LINE).trimEnd());
}

function grammarFor(path: string, text: string): { toolchain: Toolchain; syntax: Syntax; grammar: string } | undefined {
  const all = TOOLCHAINS.flatMap((toolchain) => {
    const { syntax } = toolchain;
    if (!syntax) return [];
    return Object.entries(syntax.grammars).map(([grammar, files]) => ({ toolchain, syntax, grammar, files }));
  });
  const shebang = /^#!.{0,200}/.exec(text)?.[0] ?? '';
  return all.find(({ files }) => files.test(path)) ?? all.find(({ syntax }) => syntax.shebang?.test(shebang));
}
