import type { Outline } from './tree-listing.ts';
import type { Stock } from './untracked-files.ts';
import type { InstallFailure, Workspace } from './workspace.ts';

/** What a workspace holds besides its tree. */
export interface Supplies {
  stocks: readonly Stock[];
  /** Paths that keep whatever was written there. */
  caches: readonly string[];
}

/** A workspace in which dependencies can be installed. */
export interface InstallSite {
  workspace: Workspace;
  slotFolder: string;
  fill(tree: Outline, supplies: Supplies): Promise<void>;
  untracked(): Promise<string[]>;
}

export interface Supplier {
  /** What goes with `tree`. Where that must first be installed, it is done at `site`. */
  suppliesFor(tree: Outline, site: InstallSite): Promise<Supplies | InstallFailure>;
}
