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
