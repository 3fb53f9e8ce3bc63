import { isDeepStrictEqual } from 'node:util';
import matter from 'gray-matter';
import { Document, isMap, isNode, isScalar, type Pair, visit } from 'yaml';
import { RoundfixError } from '../system/errors.ts';
import { isRecord } from '../system/is-record.ts';
import { Recent } from '../system/recent.ts';
import { type ParsedYaml, parseYaml, type YamlPath } from '../system/yaml.ts';
import { countLineEnds, withLineEndsOf } from './line-ends.ts';

export type Fields = Record<string, unknown>;

export interface Frontmatter {
  /** False where the file has none, and all of it is body. */
  present: boolean;
  /** As YAML types it. */
  data: Fields;
  /** The same with keys in lower case and scalars as the strings that were written, so that `010` stays `010`. */
  fields: Fields;
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
  /** `path` is in lower case, as `fields` has it. */
  lineOf(path: YamlPath): number;
}

type Reading = Pick<Frontmatter, 'data' | 'fields' | 'lineOf'>;

/** Offsets into a file: its YAML, and the start of its body. */
interface Span {
  start: number;
  end: number;
  body: number;
}

export function parseFrontmatter(text: string, file: string): Frontmatter {
  const span = findSpan(text, file);
  if (!span) return { present: false, data: {}, fields: {}, body: text, bodyLine: 1, lineOf: () => 1 };
  const bodyLine = 1 + countLineEnds(text.slice(0, span.body));
  return { present: true, ...readSpan(text, span, file), body: text.slice(span.body), bodyLine };
}

/** Where the body of a Markdown file starts. The YAML is not read. */
export function bodyOffset(text: string, file: string): number {
  return findSpan(text, file)?.body ?? (text.startsWith('\ufeff') ? 1 : 0);
}

/** The Tasks of a Spec mostly have the same frontmatter, and each gets the same few edits. */
const edits = new Recent<string>(32);

/** `text` with one top-level key set, or removed where `value` is undefined. Every other byte stays. */
export function setFrontmatter(text: string, key: string, value: unknown, file: string): string {
  const span = findSpan(text, file);
  if (!span) {
    if (value === undefined) return text;
    const at = bodyOffset(text, file);
    return text.slice(0, at) + withLineEndsOf(text, renderFrontmatter({ [key]: value })) + text.slice(at);
  }
  const edit = JSON.stringify([text.slice(0, span.body), withLineEndsOf(text, '\n'), key, [typeof value, value]]);
  const body = text.slice(span.body);
  const known = edits.get(edit);
  if (known !== undefined) return known + body;
  const edited = editSpan(text, span, key, value, file);
  edits.keep(edit, edited.slice(0, edited.length - body.length));
  return edited;
}

function editSpan(text: string, span: Span, key: string, value: unknown, file: string): string {
  const { data, document } = parseSpan(text, span, file);
  const pairs: Pair[] = isMap(document.contents) ? document.contents.items : [];
  const pair = pairs.find((item) => String(item.key).toLowerCase() === key.toLowerCase());
  const name = pair ? String(pair.key) : key;
  const [from, to, replacement] = splice(yamlOf(text, span), pair, name, value);
  const edited = text.slice(0, span.start + from) + withLineEndsOf(text, replacement) + text.slice(span.start + to);

  const expected = { ...data, [name]: value };
  if (value === undefined) delete expected[name];
  if (edited === text || readsAs(edited, expected, file)) return edited;
  throw refusal(
    `\`${key}\` cannot be changed without disturbing other keys`,
    file,
    1,
    'Write the frontmatter as plain `key: value` lines, without braces or anchors.',
  );
}

/** As `setFrontmatter`, for each of `fields` in turn. */
export function withFields(text: string, fields: Fields, file: string): string {
  return Object.entries(fields).reduce((edited, [key, value]) => setFrontmatter(edited, key, value, file), text);
}

export function renderFrontmatter(fields: object): string {
  return `---\n${yamlText(fields)}---\n`;
}

/** A scalar field, trimmed; empty where it is missing or is not a scalar. */
export function textOf(value: unknown): string {
  return typeof value === 'string' ? value.trim() : '';
}

/** A field that is one scalar or a list of them; undefined where it is anything else. */
export function listOf(value: unknown): string[] | undefined {
  const items = [value ?? []].flat().map(textOf);
  return items.includes('') ? undefined : items;
}

function findSpan(text: string, file: string): Span | undefined {
  const opening = /^\s*---(?!-)([^\r\n]*)(?:\r\n?|\n)/.exec(text);
  if (!opening) return undefined;
  const language = opening[1]?.trim() ?? '';
  if (!/^(ya?ml)?$/i.test(language)) {
    throw refusal(
      `frontmatter must be YAML, and \`---${language}\` is never read or run`,
      file,
      1,
      'Open the frontmatter with a line that holds only `---`.',
    );
  }
  const start = opening[0].length;
  // gray-matter takes quadratic time over blank lines, so it sees a copy of the same length without them.
  const filled = text
    .slice(start)
    .replace(/\r(?!\n)/g, '\n')
    .replace(/\s(?=\s)/g, '.');
  const end = start + matter(`---\n${filled}`, { engines: { yaml: () => ({}) } }).matter.length;
  const closing = /^---[ \t]*(?:\r\n?|\n|$)/.exec(text.slice(end));
  if (closing) return { start, end, body: end + closing[0].length };
  throw refusal('the frontmatter is never closed', file, 1, 'End it with a line that holds only `---`.');
}

function yamlOf(text: string, { start, end }: Span): string {
  return text.slice(start, end).replace(/\r(?!\n)/g, '\n');
}

function parseSpan(text: string, span: Span, file: string): ParsedYaml & { data: Fields } {
  const firstLine = 1 + countLineEnds(text.slice(0, span.start));
  const parsed = parseYaml(yamlOf(text, span), file, firstLine);
  const data = parsed.value ?? {};
  if (isRecord(data)) return { ...parsed, data };
  throw refusal(
    'the frontmatter is not a set of keys and values',
    file,
    firstLine,
    'Write it as `key: value` lines, with a space after each colon.',
  );
}

function readSpan(text: string, span: Span, file: string): Reading {
  const { data, document, lineOf } = parseSpan(text, span, file);
  visit(document, {
    Scalar(place, node) {
      if (node.value === null || typeof node.value === 'symbol') return;
      const written = typeof node.value === 'string' ? node.value : (node.source ?? String(node.value));
      node.value = place === 'key' ? written.toLowerCase() : written;
    },
  });
  const seen = new Set<string>();
  for (const key of Object.keys(data).map((written) => written.toLowerCase())) {
    if (seen.has(key)) {
      throw refusal(`duplicate key "${key}", in another letter case`, file, lineOf([key]), 'Keep one of the two.');
    }
    seen.add(key);
  }
  return { data, fields: document.toJS({ maxAliasCount: -1 }) ?? {}, lineOf };
}

/** The range of `yaml` to replace, and what to put there. */
function splice(yaml: string, pair: Pair | undefined, key: string, value: unknown): [number, number, string] {
  const entry = value === undefined ? '' : yamlText({ [key]: value });
  const keyRange = isNode(pair?.key) ? pair.key.range : undefined;
  if (!pair || !keyRange) return [yaml.length, yaml.length, entry];
  const [valueStart, valueEnd] = (isNode(pair.value) && pair.value.range) || [keyRange[1], keyRange[1]];
  const oneLine = isScalar(pair.value) && valueEnd > valueStart && !yaml.slice(keyRange[1], valueEnd).includes('\n');
  if (oneLine && countLineEnds(entry) === 1) return [valueStart, valueEnd, entry.slice(key.length + 2, -1)];
  return [yaml.lastIndexOf('\n', keyRange[0]) + 1, yaml.indexOf('\n', valueEnd - 1) + 1, entry];
}

/** YAML 1.1 quotes dates, `yes` and the like, so that a string is a string to every reader. */
function yamlText(fields: object): string {
  const document = new Document(fields, { compat: 'yaml-1.1' });
  // Prettier would rather double an apostrophe than escape a quotation mark.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && /^(?=.*")(?=.*')\P{C}*$/u.test(node.value)) node.type = 'QUOTE_SINGLE';
    },
  });
  return document.toString({ lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true });
}

function readsAs(text: string, expected: Fields, file: string): boolean {
  try {
    return isDeepStrictEqual(parseFrontmatter(text, file).data, expected);
  } catch (error) {
    if (error instanceof RoundfixError) return false;
    throw error;
  }
}

function refusal(message: string, file: string, line: number, hint: string): RoundfixError {
  return new RoundfixError('preflight', message, { file, line, hint });
}
