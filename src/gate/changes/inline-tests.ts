import type { Node } from 'web-tree-sitter';
import { nameOf } from '../../toolchains/nodes.ts';
import { parseSource } from '../../toolchains/syntax.ts';
import { byParts, type Mixture, type Part } from './mixed-files.ts';
import type { Span } from './tokens.ts';

type Keyed = Span & { key: string };

/** What a source file must spell, to have tests inside it. */
const SIGN = /#\[(cfg\((all\()?test\b|(\w+::)?test\b)|\/\/[/!] ?```|import\.meta\.vitest|>>> /;

/** How to tell the tests inside a source file from its code, for the given versions of it. */
export async function inlineTestsOf(
  path: string,
  versions: readonly (string | undefined)[],
): Promise<Mixture | undefined> {
  const parts = new Map<string, Part[]>();
  for (const text of versions) {
    const source = text !== undefined && SIGN.test(text) ? await parseSource(path, text) : undefined;
    if (source) parts.set(source.text, partsOf(source.text, [...testItems(source.root), ...examples(source.root)]));
  }
  if (parts.size === 0) return undefined;
  // Apart from its docstring, a doctest is not Python.
  return byParts(path.endsWith('.py') ? 'data' : 'test', (text) => parts.get(text) ?? [{ text }]);
}

function testItems(root: Node): Keyed[] {
  const guarded = root.namedChildren.filter(
    ({ type, text }) => type === 'if_statement' && /^if ?\(import\.meta\.vitest\)/.test(text),
  );
  const items = root.descendantsOfType(['mod_item', 'use_declaration', 'function_item']).flatMap((item) => {
    let first = item;
    while (first.previousNamedSibling?.type === 'attribute_item') first = first.previousNamedSibling;
    const attributes = root.text.slice(first.startIndex - root.startIndex, item.startIndex - root.startIndex);
    // A function that exists only under test, beside its twin for production, is no test.
    const judges = item.type === 'function_item' ? /#\[(\w+::)?test\b/ : /#\[cfg\((all\()?test\b/;
    const isTests = judges.test(attributes) || (item.type === 'mod_item' && nameOf(item)?.text === 'tests');
    return isTests
      ? { startIndex: first.startIndex, endIndex: item.endIndex, key: nameOf(item)?.text ?? item.text }
      : [];
  });
  return [...guarded.map(({ startIndex, endIndex }) => ({ startIndex, endIndex, key: 'vitest' })), ...items];
}

/** Doctests. Each is known by what it documents and by its place there. */
function examples(root: Node): Keyed[] {
  const seen = new Map<string, number>();
  const keyFor = (owner: Node | null | undefined): string => {
    const name = (owner && nameOf(owner)?.text) ?? '';
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return `>>> ${name} ${seen.get(name)}`;
  };
  const inDocstrings = root.descendantsOfType('string_content').flatMap((content) =>
    Array.from(content.text.matchAll(/^[ \t]*>>> .*\n(?:[ \t]*\S.*\n)*/gm), ({ index, 0: text }) => {
      const startIndex = content.startIndex + index;
      return {
        startIndex,
        endIndex: startIndex + text.length - 1,
        key: keyFor(content.parent?.parent?.parent?.parent),
      };
    }),
  );
  const fences = root.descendantsOfType('line_comment').filter(({ text }) => /^\/\/[/!] ?```/.test(text));
  const inComments = fences.flatMap((opening, at) => {
    const closing = fences[at + 1];
    if (at % 2 === 1 || !closing) return [];
    let owner = closing.nextNamedSibling;
    while (owner && /comment$|^attribute_item$/.test(owner.type)) owner = owner.nextNamedSibling;
    return {
      startIndex: opening.startIndex,
      endIndex: closing.startIndex + closing.text.trimEnd().length,
      key: keyFor(owner),
    };
  });
  return [...inDocstrings, ...inComments];
}

/** The text cut at the whole lines that the spans cover. */
function partsOf(text: string, spans: readonly Keyed[]): Part[] {
  const parts: Part[] = [];
  let at = 0;
  for (const { startIndex, endIndex, key } of spans.toSorted((a, b) => a.startIndex - b.startIndex)) {
    if (startIndex < at) continue;
    const start = Math.max(at, text.lastIndexOf('\n', startIndex) + 1);
    const end = text.indexOf('\n', endIndex) + 1 || text.length;
    parts.push({ text: text.slice(at, start) }, { text: text.slice(start, end), key });
    at = end;
  }
  return [...parts, { text: text.slice(at) }];
}
