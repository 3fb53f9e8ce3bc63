import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfExists } from './files.ts';
import { packagePath } from './package-files.ts';

/** Fills each `{{name}}` once: a value is never scanned again, and an unknown name stays as written. */
export function fillTemplate(template: string, values: Record<string, string>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (written, name: string) =>
    Object.hasOwn(values, name) ? (values[name] ?? '') : written,
  );
}

/** The file `name` under `templates/`. The user's copy under `<stateDir>/templates/` wins. */
export function readTemplate(name: string, stateDir?: string): string {
  const override = stateDir === undefined ? undefined : readIfExists(join(stateDir, 'templates', name));
  return override ?? readFileSync(packagePath('templates', name), 'utf8');
}

/** The prompt `name`, filled in. */
export function renderPrompt(name: string, stateDir: string, values: Record<string, string> = {}): string {
  return fillTemplate(readTemplate(`prompts/${name}.md`, stateDir), values).trim();
}
