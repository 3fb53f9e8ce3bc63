import { join } from 'node:path';
import * as v from 'valibot';
import { readTextFile } from '../../../system/decode-text.ts';
import { RoundfixError } from '../../../system/errors.ts';
import { isManagedPath } from './profile.ts';

export const MANIFEST = 'docs/agents/setup-context.json';

// The Go Roundfix keeps its own keys in this file, and they are left as they are.
const manifestSchema = v.looseObject({
  baseline: v.optional(
    v.object({
      profile: v.string(),
      /** Only those that a person made; the rest are read from the repository each time. */
      decisions: v.record(v.string(), v.string()),
      files: v.array(v.pipe(v.string(), v.check(isManagedPath, 'this is not a file that a baseline manages'))),
    }),
  ),
});

export type Manifest = v.InferOutput<typeof manifestSchema>;

export function readManifest(root: string): Manifest {
  const text = readTextFile(join(root, MANIFEST), MANIFEST)?.text;
  if (text === undefined) return {};
  const { success, output, issues } = v.safeParse(v.pipe(v.string(), v.parseJson(), manifestSchema), text);
  if (success) return output;
  throw new RoundfixError('preflight', `${v.getDotPath(issues[0]) ?? 'unreadable'}: ${issues[0].message}`, {
    file: MANIFEST,
    hint: 'Mend or delete that file, then run `roundfix baseline` again.',
  });
}

/** The manifest's next text. Where nothing in it changes, neither does its formatting. */
export function manifestText(text: string, manifest: Manifest, baseline: Manifest['baseline']): string {
  if (JSON.stringify(manifest.baseline) === JSON.stringify(baseline)) return text;
  return `${JSON.stringify({ schemaVersion: 'setup-context-driven/manifest/0.0.1', ...manifest, baseline }, undefined, 2)}\n`;
}
