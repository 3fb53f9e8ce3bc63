import { isMap, isNode, isScalar, parseDocument } from 'yaml';
import { RoundfixError } from '../../system/errors.ts';
import { isRecord } from '../../system/is-record.ts';
import { countLineEnds } from '../line-ends.ts';

/** Values to set in the object at `path`. */
interface ValueEdit {
  path: readonly (string | number)[];
  values: Record<string, string | boolean>;
}

export function parseJson(text: string, file: string, firstLine?: number): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const offset = /position (\d+)/.exec(message)?.[1];
    const line = offset === undefined ? firstLine : (firstLine ?? 1) + countLineEnds(text.slice(0, Number(offset)));
    throw new RoundfixError('preflight', `invalid JSON: ${message}`, { file, line, hint: 'Mend it, then try again.' });
  }
}

/** JSON or YAML with those values replaced, or added where they are missing. Every other byte stays. */
export function withValues(text: string, edits: readonly ValueEdit[]): string {
  // JSON is YAML, and that parser knows where each value stands.
  const document = parseDocument(text.replace(/\r(?!\n)/g, '\n'), { uniqueKeys: false });
  const splices = edits.flatMap(({ path, values }) => {
    const object = document.getIn(path, true);
    if (!isMap(object)) return [];
    const write = (value: string | boolean): string => (object.flow ? JSON.stringify(value) : String(value));
    return Object.entries(values).flatMap(([key, value]) => {
      const old = object.get(key, true);
      if (isScalar(old) && old.range) {
        const [from, to] = old.range;
        return [{ from, to, text: text[from - 1] === ':' && !object.flow ? ` ${write(value)}` : write(value) }];
      }
      const last = object.items.at(-1)?.key;
      if (old !== undefined || !isNode(last) || !last.range) return [];
      const [from, keyEnd] = last.range;
      const before = text.slice(0, from);
      const gap = before.slice(before.trimEnd().length);
      const colon = /^: ?/.exec(text.slice(keyEnd))?.[0] ?? ': ';
      const entry = object.flow ? `${write(key)}${colon}${write(value)},` : `${key}: ${write(value)}`;
      return [{ from, to: from, text: entry + gap }];
    });
  });
  splices.sort((a, b) => b.from - a.from);
  return splices.reduce((edited, splice) => edited.slice(0, splice.from) + splice.text + edited.slice(splice.to), text);
}

/** A string or a number as one trimmed text; empty for anything else. */
export function scalarOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

/** One value or a list of them. */
export function scalarsOf(value: unknown): string[] {
  return [value].flat().map(scalarOf).filter(Boolean);
}

export function recordsOf(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

/** Fields as Markdown, each under its own name, so that nothing that an author added is lost. */
export function describeFields(fields: Record<string, unknown>): string {
  const inline = (value: unknown): string => scalarOf(value) || JSON.stringify(value);
  return Object.entries(fields)
    .filter(([, value]) => value != null && value !== '' && !(Array.isArray(value) && value.length === 0))
    .map(([name, value]) => {
      if (Array.isArray(value)) return `${name}:\n\n${value.map((entry) => `- ${inline(entry)}`).join('\n')}`;
      return name === 'description' ? inline(value) : `${name}: ${inline(value)}`;
    })
    .join('\n\n');
}
