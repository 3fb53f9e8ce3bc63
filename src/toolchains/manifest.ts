import { isRecord } from '../system/is-record.ts';

export type Manifest = Record<string, unknown>;

/** A package.json or composer.json; undefined where it is not a JSON object. */
export function parseManifest(text: string | undefined): Manifest | undefined {
  try {
    const value: unknown = JSON.parse(text?.replace(/^\uFEFF/, '') ?? '');
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export function scriptsOf(manifest: Manifest | undefined): Map<string, string> {
  const entries = Object.entries(isRecord(manifest?.scripts) ? manifest.scripts : {});
  return new Map(entries.map(([name, body]) => [name, [body].flat().join(' && ')]));
}

/** What `npm init` writes in place of a test script. */
export function isStub(script: string): boolean {
  return /no test specified/i.test(script);
}

/** A manifest as text, indented as `sample` is. */
export function spellManifest(manifest: Manifest, sample: string): string {
  return `${JSON.stringify(manifest, null, /^[ \t]+/m.exec(sample)?.[0] ?? 2)}\n`;
}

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
