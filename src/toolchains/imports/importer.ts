import type { Environment } from '../../system/process.ts';
import type { Folder } from '../folder.ts';

/** A language whose interpreter may find a project's code somewhere else than in the folder where it runs. */
export interface Importer {
  /** The variable whose folders it searches first. */
  variable: string;
  /** What can be imported from the package in `folder`. */
  modulesIn(folder: Folder): Promise<OwnModule[]>;
  /** The words that have the interpreter which `command` may start print an `ImportAnswer` as a line of JSON. */
  question(
    command: { launcher: readonly string[]; words: readonly string[] },
    names: readonly string[],
    place: { cwd: string; env: Environment },
  ): string[] | undefined;
  /** Whether what it found at `location` stands in for the project's module, and does not merely share its name. */
  isCopy(module: OwnModule, location: string): boolean;
}

export interface OwnModule {
  name: string;
  /** The folder that must be searched to find it. */
  folder: string;
  /** The name under which its package is installed. */
  distribution?: string;
}

/** All paths are absolute, without links. */
export interface ImportAnswer {
  /** Every folder that it searches, in order. */
  searched: string[];
  /** Those among them that the command and its environment chose. */
  chosen: string[];
  /** The folder from which each module would be imported. The language's own modules are left out. */
  found: Record<string, string>;
}
