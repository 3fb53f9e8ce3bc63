import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readTextFile } from './decode-text.ts';
import { listFolder } from './files.ts';
import { packagePath } from './package-files.ts';

/** Fills each `{{name}}` once: a value is never scanned again, and an unknown name stays as written. */
export function fillTemplate(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (written, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? '') : written,
  );
}

/** The file `name` under `templates/`. The user's copy under `<stateDir>/templates/` wins. */
export function readTemplate(name: string, stateDir?: string): string {
  const override = stateDir === undefined ? undefined : readTextFile(join(stateDir, 'templates', name))?.text;
  return override ?? readFileSync(packagePath('templates', name), 'utf8');
}

/** The user's own templates as they are now, by their paths under `templates/`. */
export function readOverrides(stateDir: string): Map<string, string> {
  const folder = join(stateDir, 'templates');
  const names = ['prompts', 'spec'].flatMap((kind) => listFolder(join(folder, kind)).map((name) => `${kind}/${name}`));
  return new Map(names.filter((name) => name.endsWith('.md')).map((name) => [name, readTemplate(name, stateDir)]));
}
