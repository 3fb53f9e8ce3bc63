import { existsSync, mkdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifExists, readIfExists } from '../../system/files.ts';
import { ownToken } from '../../system/watchdog.ts';
import { remove } from '../removal.ts';
import { listUntrackedFiles, type UntrackedFiles } from '../untracked-files.ts';

const CONTENTS_FILE = 'contents.json';

/** Moves what was installed at `paths` in the workspace `origin` to `folder`, where it stays pristine. */
export function storeInstall(folder: string, origin: string, paths: readonly string[]): void {
  const draft = `${folder}.${ownToken}.tmp`;
  mkdirSync(draft, { recursive: true });
  try {
    for (const path of paths) {
      mkdirSync(dirname(join(draft, 'files', path)), { recursive: true });
      ifExists(() => renameSync(join(origin, path), join(draft, 'files', path)));
    }
    writeFileSync(join(draft, CONTENTS_FILE), JSON.stringify({ origin, paths }));
    if (!existsSync(join(folder, CONTENTS_FILE))) remove(folder);
    renameSync(draft, folder);
  } catch (error) {
    // Another Run has stored the same install.
    if (!existsSync(join(folder, CONTENTS_FILE))) throw error;
  } finally {
    remove(draft);
  }
}

export const filesOfInstall = (folder: string): string => join(folder, 'files');

export function readInstall(folder: string): UntrackedFiles[] | undefined {
  const text = readIfExists(join(folder, CONTENTS_FILE));
  if (!text) return undefined;
  const { origin, paths }: { origin: string; paths: string[] } = JSON.parse(text);
  // `gc` goes by when it was last used.
  utimesSync(folder, new Date(), new Date());
  return listUntrackedFiles(filesOfInstall(folder), paths, { origin, follow: () => false });
}
