import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

let root: string | undefined;

/** The path of a file that ships with Roundfix, such as `templates/prompts/task.md`. */
export function packagePath(...parts: string[]): string {
  if (root === undefined) {
    root = dirname(fileURLToPath(import.meta.url));
    while (!existsSync(join(root, 'package.json')) && root !== dirname(root)) root = dirname(root);
  }
  return join(root, ...parts);
}
