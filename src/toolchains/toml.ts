import { isRecord } from '../system/is-record.ts';

/** A TOML document; undefined where it has a mistake. */
export async function parseToml(text: string): Promise<Record<string, unknown> | undefined> {
  if (text === '') return {};
  const { parse } = await import('smol-toml');
  try {
    return parse(text.replace(/^\uFEFF/, ''));
  } catch {
    return undefined;
  }
}

/** The value at a dotted key, such as `tool.poetry`. */
export function valueAt(document: unknown, key: string): unknown {
  return key.split('.').reduce((table, name) => (isRecord(table) ? table[name] : undefined), document);
}

/** The strings of a list; none where the value is no list. */
export function stringsAt(document: unknown, key: string): string[] {
  const value = valueAt(document, key);
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
