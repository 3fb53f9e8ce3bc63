import { type Dirent, readdirSync } from 'node:fs';
import { errorCode } from './errors.ts';
import { ifExists } from './files.ts';

/** For a search among the user's ignored folders. One that they may not read, such as a container's volume, is empty. */
export function readableEntries(folder: string): Dirent[] {
  try {
    return ifExists(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  } catch (error) {
    if (errorCode(error) === 'EACCES' || errorCode(error) === 'ELOOP') return [];
    throw error;
  }
}
