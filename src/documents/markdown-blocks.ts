import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from 'marked';
import { RoundfixError } from '../system/errors.ts';
import { countLineEnds } from './line-ends.ts';

interface TableRow {
  cells: string[];
  line: number;
}

type Content =
  | { kind: 'heading'; level: number; text: string }
  /** A list item's opening paragraph, without its marker or checkbox. The rest of the item follows, one level deeper. */
  | { kind: 'item'; text: string; number?: number; checked?: boolean }
  | { kind: 'code'; language: string; text: string; closed: boolean }
  | { kind: 'table'; header: string[]; rows: TableRow[] }
  | { kind: 'paragraph' | 'quote' | 'html'; text: string };

/** Inline Markdown is left as written, with LF line ends. `depth` counts the list items around the block. */
export type Block = Content & { line: number; depth: number };
export type BlockOf<Kind extends Block['kind']> = Block & { kind: Kind };

const MAX_NESTING = 64;
const MAX_ITEM_LENGTH = 64 * 1024;

/** The blocks of Markdown that starts on `firstLine` of `file`, as one flat list. */
export function readBlocks(markdown: string, file: string, firstLine = 1): Block[] {
  const blocks: Block[] = [];
  flatten(lex(markdown, file), firstLine, 0, blocks, file);
  return blocks;
}

class BlockTokenizer extends Tokenizer {
  private nesting = 0;

  constructor(private readonly file: string) {
    super();
  }

  /** Link definitions stay paragraphs, since marked drops a repeated one and its line with it. */
  override def(): undefined {
    return undefined;
  }

  /** `##Context` is meant as a heading. Read as text, it would leave its bullets in the section above. */
  override heading(source: string): Tokens.Heading | undefined {
    const [raw, text] = /^##(\p{Lu}[^\n]*)\n*/u.exec(source) ?? [];
    return raw && text ? { type: 'heading', raw, depth: 2, text, tokens: [] } : super.heading(source);
  }

  /** Only one line may be underlined: marked would search on from every line of a list item, in quadratic time. */
  override lheading(source: string): Tokens.Heading | undefined {
    const underlined = /^[^\n]+\n {0,3}(?:=+|-+) *(?:\n|$)/.exec(source)?.[0];
    return underlined === undefined ? undefined : super.lheading(underlined);
  }

  /** For the same reason, an item's text is taken a paragraph at a time and not a line at a time. */
  override text(source: string): Tokens.Text | undefined {
    const paragraph = super.paragraph(source);
    return paragraph ? { ...paragraph, type: 'text' } : super.text(source);
  }

  /** A quote is taken whole and not looked into. */
  override blockquote(source: string): Tokens.Blockquote | undefined {
    const raw = /^(?: {0,3}>[^\n]*(?:\n|$))+/.exec(source)?.[0];
    return raw === undefined ? undefined : { type: 'blockquote', raw, text: raw.replace(/^ *> ?/gm, ''), tokens: [] };
  }

  override list(source: string): Tokens.List | undefined {
    if (++this.nesting > MAX_NESTING) this.refuse(`lists are nested deeper than the limit of ${MAX_NESTING}`);
    // Marked takes quadratic time over one long item, so a list is read a window at a time.
    const window =
      source.length > MAX_ITEM_LENGTH ? source.slice(0, source.lastIndexOf('\n', MAX_ITEM_LENGTH) + 1) : source;
    const list = super.list(window || source);
    this.nesting--;
    if (!list || window === source || /\S/.test(window.slice(list.raw.length))) return list;
    const items = list.items.slice(0, -1);
    if (items.length === 0) this.refuse('a list item is longer than the limit of 64 KiB');
    return { ...list, items, raw: items.map(({ raw }) => raw).join('') };
  }

  private refuse(message: string): never {
    throw new RoundfixError('preflight', message, { file: this.file, hint: 'Break the list up, then try again.' });
  }
}

function lex(text: string, file: string): Token[] {
  // Some keyboards, and pasting from a page, put a no-break space after a marker.
  const plain = text.replace(/\r\n?/g, '\n').replace(/^([ \t]*(?:#{1,6}|[-*+]|\d{1,9}[.)]))\u00a0/gm, '$1 ');
  return new Lexer({ gfm: true, tokenizer: new BlockTokenizer(file) }).blockTokens(plain, []);
}

function flatten(tokens: readonly Token[], firstLine: number, depth: number, blocks: Block[], file: string): void {
  let line = firstLine;
  for (const token of tokens as MarkedToken[]) {
    if (token.type === 'list') flatten(token.items, line, depth, blocks, file);
    else if (token.type === 'list_item') flattenItem(token, line, depth, blocks, file);
    else if (token.type === 'code' && token.codeBlockStyle === 'indented' && /^\s*[-*+] /.test(token.text)) {
      // Bullets that were indented too far are still meant as bullets.
      flatten(lex(token.raw.replace(/^[ \t]+/gm, ''), file), line, depth, blocks, file);
    } else {
      const content = contentOf(token, line);
      if (content) blocks.push({ ...content, line, depth });
    }
    line += countLineEnds(token.raw);
  }
}

function flattenItem(item: Tokens.ListItem, line: number, depth: number, blocks: Block[], file: string): void {
  const tokens = (item.tokens as MarkedToken[]).filter((token) => token.type !== 'checkbox');
  const [first] = tokens;
  const opening = first?.type === 'text' || first?.type === 'paragraph' ? first : undefined;
  const written = opening?.text.trim() ?? '';
  const number = /^\s*(\d+)/.exec(item.raw)?.[1];
  blocks.push({
    kind: 'item',
    text: item.task ? written.replace(/^\[[ xX]\] +/, '') : written,
    number: number === undefined ? undefined : Number(number),
    checked: item.checked,
    line,
    depth,
  });
  flatten(tokens.slice(opening ? 1 : 0), line + countLineEnds(opening?.raw ?? ''), depth + 1, blocks, file);
}

function contentOf(token: MarkedToken, line: number): Content | undefined {
  switch (token.type) {
    case 'heading':
      return { kind: 'heading', level: token.depth, text: token.text.trim() };
    case 'code': {
      const closed = token.codeBlockStyle === 'indented' || /\n *(```+|~~~+)$/.test(token.raw.trimEnd());
      return { kind: 'code', language: token.lang?.split(/\s/)[0]?.toLowerCase() ?? '', text: token.text, closed };
    }
    case 'table': {
      const texts = (cells: Tokens.TableCell[]): string[] => cells.map((cell) => cell.text);
      const rows = token.rows.map((cells, index) => ({ cells: texts(cells), line: line + 2 + index }));
      return { kind: 'table', header: texts(token.header), rows };
    }
    case 'paragraph':
    case 'text':
      return { kind: 'paragraph', text: token.text.trim() };
    case 'blockquote':
      return { kind: 'quote', text: token.text.trim() };
    case 'html':
      return { kind: 'html', text: token.text.trim() };
    default:
      return undefined;
  }
}
