import { statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from './files.ts';

/** The files at any depth under a small folder, relative to it and in name order. */
export function listFiles(folder: string): string[] {
  return listFolder(folder).flatMap((name) => {
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    if (stats?.isDirectory()) return listFiles(join(folder, name)).map((inner) => `${name}/${inner}`);
    return stats?.isFile() ? name : [];
  });
}
