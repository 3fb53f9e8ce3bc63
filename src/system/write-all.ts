import { readFileSync, rmSync } from 'node:fs';
import { ifExists, writeAtomic } from './files.ts';

/** New content for a file; undefined removes it. */
export interface FileWrite {
  path: string;
  content: string | Uint8Array | undefined;
}

/** Makes every write, or, where one fails, puts back what the earlier ones replaced. */
export function writeAll(writes: readonly FileWrite[]): void {
  const undo: FileWrite[] = [];
  try {
    for (const write of writes) {
      const before = ifExists(() => readFileSync(write.path));
      put(write);
      undo.unshift({ path: write.path, content: before });
    }
  } catch (error) {
    undo.forEach(put);
    throw error;
  }
}

function put({ path, content }: FileWrite): void {
  if (content === undefined) rmSync(path, { force: true });
  else writeAtomic(path, content);
}
