import { join } from 'node:path';
import { readableEntries } from '../../system/readable.ts';

/** A tool whose output is worth keeping from one check to the next. All paths are relative to `project`. */
export interface BuildTool {
  name: string;
  /** The names of the files beside which it builds. */
  manifests: RegExp;
  /** Its outputs among the `untracked` entries of the folder `project`. Each list is kept or dropped as one. */
  find(project: string, untracked: readonly string[]): string[][];
  /**
   * What must go before the next check. That is all which the tool might not renew, and all that can be run without
   * it, since the next check may not build, or may go on after a build that failed.
   */
  distrusted(build: KeptBuild): string[] | Promise<string[]>;
  /** Its products cannot be told from the rest, so only the check that made them gets them again. */
  perCheck?: boolean;
  /** Which files of a build in the user's checkout a workspace can start from, by their path in it. */
  adopts?(path: string): boolean;
  /** The file by which a build folder was set up for one source folder. A check may count on that having been done. */
  configuration?: string;
}

interface KeptBuild {
  project: string;
  paths: readonly string[];
  /** How the whole tree differs from the one that was built. */
  changes: readonly SourceChange[];
}

export interface SourceChange {
  path: string;
  kind: 'added' | 'edited' | 'removed';
}

export const isWithin = ({ path }: SourceChange): boolean => !path.startsWith('../');

/** The paths of what `folder` holds. A link counts as a file, so that no search leaves the project. */
export function entriesOf(project: string, folder: string): { files: string[]; folders: string[] } {
  const entries = readableEntries(join(project, folder));
  const paths = (isFolder: boolean): string[] =>
    entries.flatMap((entry) => (entry.isDirectory() === isFolder ? join(folder, entry.name) : []));
  return { files: paths(false), folders: paths(true) };
}

/** The files under `folder`, without those in the folders that `skips` names. */
export function filesUnder(project: string, folder: string, skips?: RegExp): string[] {
  const { files, folders } = entriesOf(project, folder);
  return [...files, ...folders.flatMap((inner) => (skips?.test(inner) ? [] : filesUnder(project, inner, skips)))];
}
