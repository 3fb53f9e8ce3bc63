import { join } from 'node:path';

/** The path of a file that ships with Roundfix, such as `templates/prompts/task.md`. */
export function packagePath(...parts: string[]): string {
  // This code lies two folders down, both as source and as a part of the bundle.
  return join(import.meta.dirname, '..', '..', ...parts);
}
