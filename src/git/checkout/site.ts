import { join } from 'node:path';
import type { Repository } from '../repository.ts';

/** A folder of the user's. `repair` also works on one that is in no repository. */
export interface Site {
  root: string;
  repository: Repository | undefined;
}

/** What a write is about to do. While it is on disk, the write has not happened, and is taken back after a crash. */
export interface Intent {
  /** The subfolder that holds the old files, as `old/<position in files>`, and the old index. */
  work: string;
  /** HEAD before the write, and after it if the write moves it. */
  head?: string;
  to?: string;
  replacesIndex: boolean;
  /** `written` is the new file's fingerprint; a file that is removed has none. */
  files: { path: string; hadFile: boolean; written?: string }[];
}

/** Where a write keeps its records. In the git directory, `git clean` and `git stash` leave them alone. */
export function writeFolder({ root, repository }: Site): string {
  return repository ? join(repository.gitDir, 'roundfix-write') : join(root, '.roundfix', 'write');
}

export const OWNER = 'owner';
export const INTENT = 'intent.json';

/** What our `index.lock` holds. It tells a person what to do, and tells us that the lock is not git's. */
export const INDEX_LOCK_TEXT = 'Roundfix is writing this checkout. If it died, run the same command again.\n';
