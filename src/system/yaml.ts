import {
  Composer,
  type CST,
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Pair,
  Parser,
  visit,
  type YAMLMap,
} from 'yaml';
import { RoundfixError } from './errors.ts';

export type YamlPath = readonly (string | number)[];

export interface ParsedYaml {
  /** Plain data; null for an empty document. */
  value: unknown;
  /** Its nodes carry offsets into the text, for edits that keep every other byte. */
  document: Document.Parsed;
  /** The line of the key or item at `path`, or of the nearest ancestor that is written. */
  lineOf(path: YamlPath): number;
  /** The scalar at `path` as it was spelt, so that `1.10` need not become 1.1. */
  sourceOf(path: YamlPath): string | undefined;
}

type Refuse = (message: string, offset?: number) => never;

const MAX_DEPTH = 64;
const MAX_ALIASES = 100;

const pairIndex = new WeakMap<YAMLMap, Map<string, Pair>>();

/** Parses one YAML document within our limits. `firstLine` is the line of `file` on which `text` starts. */
export function parseYaml(text: string, file: string, firstLine = 1): ParsedYaml {
  const lines = new LineCounter();
  const lineAt = (offset: number): number => firstLine - 1 + lines.linePos(offset).line;
  const refuse: Refuse = (message, offset = 0) => {
    throw new RoundfixError('preflight', message, {
      file,
      line: lineAt(offset),
      hint: 'Mend the YAML on that line, then try again.',
    });
  };

  // The library does not take a lone CR for a line end. Replacing it moves no offset.
  const source = text.replace(/\r(?!\n)/g, '\n');
  // The library's own search for duplicate keys takes quadratic time.
  const composer = new Composer({ uniqueKeys: false, merge: true, logLevel: 'error' });
  const [document, second] = composer.compose(tokensOf(source, lines, refuse), true, text.length);
  if (!document || second) return refuse('invalid YAML: more than one document', second?.range[0]);
  const [error] = document.errors;
  const oddSpace = error ? source.search(/[:\n-][\u00a0\u3000]/) + 1 : 0;
  if (oddSpace > 0) refuse('invalid YAML: a no-break or wide space stands where a plain one belongs', oddSpace);
  if (error) refuse(`invalid YAML: ${error.message}`, error.pos[0]);
  checkNodes(document, refuse);
  return {
    value: toData(document, refuse),
    document,
    lineOf: (path) => lineAt(follow(document, path).offset),
    sourceOf(path) {
      const { node } = follow(document, path);
      return isScalar(node) ? node.source : undefined;
    },
  };
}

/** Watches the depth while reading, since composing a deeper document would overflow the stack. */
function* tokensOf(text: string, lines: LineCounter, refuse: Refuse): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH && parser.stack.filter((token) => 'items' in token).length > MAX_DEPTH) {
      refuse(`YAML is nested deeper than the limit of ${MAX_DEPTH}`, parser.offset);
    }
  }
  yield* parser.end();
}

function checkNodes(document: Document.Parsed, refuse: Refuse): void {
  let aliases = 0;
  visit(document, {
    Alias(_, alias, ancestors) {
      const at = alias.range?.[0];
      if (++aliases > MAX_ALIASES) refuse(`YAML has more aliases than the limit of ${MAX_ALIASES}`, at);
      const target = alias.resolve(document);
      if (!target)
        refuse(`invalid YAML: *${alias.source} names no anchor; put a value that starts with * in quotes`, at);
      if (ancestors.includes(target)) refuse(`invalid YAML: *${alias.source} contains itself`, at);
    },
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        if (!isScalar(key) || typeof key.value === 'symbol') continue;
        const name = String(key.value);
        if (seen.has(name)) refuse(`invalid YAML: duplicate key "${name}"`, key.range?.[0]);
        seen.add(name);
      }
    },
  });
}

function toData(document: Document.Parsed, refuse: Refuse): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
  } catch (error) {
    if (error instanceof ReferenceError) refuse(`YAML expands to more aliases than the limit of ${MAX_ALIASES}`);
    return refuse(`invalid YAML: ${error instanceof Error ? error.message : error}`);
  }
}

/** The node at `path`, if it is written, and the offset of the last key or item on the way there that is. */
function follow(document: Document.Parsed, path: YamlPath): { node?: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? pairsOf(node).get(String(step)) : undefined;
    const written = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(written)) return { offset };
    offset = written.range?.[0] ?? offset;
    node = pair ? pair.value : written;
  }
  return { node, offset };
}

/** By key. Without it, looking up each key of a long mapping would take quadratic time. */
function pairsOf(map: YAMLMap): Map<string, Pair> {
  const pairs =
    pairIndex.get(map) ?? new Map(map.items.map((pair) => [String(isScalar(pair.key) && pair.key.value), pair]));
  pairIndex.set(map, pairs);
  return pairs;
}
