/** A list's dash, or what a line holds after any dash. */
interface Piece {
  indent: number;
  text: string;
}

const LINE = /^( {0,32})(- {1,4})?(?! )([^\p{Cc}\u2028\u2029\ufeff]*)$/u;
const KEY = /^([A-Za-z][\w-]{0,99}):(?: +|$)/;
const WORD = /^\w[\w./-]*$/;
const PHRASE = /^\w(?:[^:#]|:(?=[^ ]))*$/;
const QUOTED = /^"[^"\\]*"$/;
const NULL = /^null$/i;
const NOT_PLAIN = Symbol('not plain');

/**
 * Reads the everyday YAML of a Spec, many times quicker than the full parser: block mappings and lists of one-line
 * values, and `[a, b]`. Keys are in lower case and values as written. Anything else gives undefined, errors included.
 */
export function readPlainYaml(yaml: string): unknown {
  const pieces = piecesOf(yaml)?.reverse();
  if (!pieces) return undefined;
  const value = readBlock(pieces, -1);
  return value === NOT_PLAIN || pieces.length > 0 ? undefined : value;
}

function piecesOf(yaml: string): Piece[] | undefined {
  const pieces: Piece[] = [];
  for (const line of yaml.split(/\r?\n/)) {
    const [, margin, dash = '', text = ''] = LINE.exec(line) ?? [];
    if (margin === undefined || /\s$/.test(text)) return undefined;
    // A list may stand at its key's own indent, and still belongs to that key.
    if (dash) pieces.push({ indent: margin.length + 0.5, text: '-' });
    if (dash || (text !== '' && !text.startsWith('#'))) pieces.push({ indent: margin.length + dash.length, text });
  }
  return pieces;
}

/** Takes from the end of `pieces` the value that is indented further than `parent`. */
function readBlock(pieces: Piece[], parent: number): unknown {
  const first = pieces.at(-1);
  if (!first || first.indent <= parent) return null;
  const take = (): Piece | undefined => (pieces.at(-1)?.indent === first.indent ? pieces.pop() : undefined);
  if (!Number.isInteger(first.indent)) {
    const items: unknown[] = [];
    while (take()) items.push(readBlock(pieces, first.indent));
    return items.includes(NOT_PLAIN) ? NOT_PLAIN : items;
  }
  if (!KEY.test(first.text)) return readInline(take()?.text ?? '');

  const fields: Record<string, unknown> = {};
  for (let piece = take(); piece; piece = take()) {
    const [lead = '', written] = KEY.exec(piece.text) ?? [];
    const key = written?.toLowerCase();
    if (key === undefined || NULL.test(key) || Object.hasOwn(fields, key)) return NOT_PLAIN;
    fields[key] = lead === piece.text ? readBlock(pieces, piece.indent) : readInline(piece.text.slice(lead.length));
    if (fields[key] === NOT_PLAIN) return NOT_PLAIN;
  }
  return fields;
}

function readInline(text: string): unknown {
  if (text === '[]') return [];
  if (text.startsWith('[') && text.endsWith(']')) {
    const words = text.slice(1, -1).split(/, ?/);
    return words.every((word) => WORD.test(word) && !NULL.test(word)) ? words : NOT_PLAIN;
  }
  if (QUOTED.test(text)) return text.slice(1, -1);
  return text.length < 10_000 && PHRASE.test(text) && !NULL.test(text) ? text : NOT_PLAIN;
}
