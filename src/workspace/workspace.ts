import type { GitPlace } from '../git/git.ts';
import type { Command, Environment } from '../system/process.ts';
import type { Seed } from './builds.ts';
import type { TreeListing } from './tree-listing.ts';
import type { UntrackedFiles } from './untracked-files.ts';

/** A folder in every workspace that git ignores, for files that a prompt names but that must never land. */
export const HANDOUT_FOLDER = '.roundfix-handouts';

export interface Checkout {
  /** The commit that the workspace's private HEAD and index are at. */
  base: string;
  /** The tree that its files hold, where that is not the base's. The difference shows as uncommitted edits. */
  tree?: string;
  /** The name of the branch that HEAD is on. */
  branch?: string;
  /** Leaves the dependencies of `base` in place if those of `tree` cannot be installed, so that an agent can mend them. */
  lenient?: boolean;
  /** The commands of the check that is to run. It throws if they would import the project from somewhere else. */
  check?: readonly string[];
  /** Untracked paths of the user's checkout to copy this once, besides those that are named. */
  extra?: readonly string[];
}

/** Why a tree's dependencies could not be installed. For a proposal, that is the proposal's failure. */
export interface InstallFailure {
  command: string;
  /** The end of its output. */
  output: string;
}

/** What a command is run for, and the folders outside the workspace that it may write in a sandbox. */
export interface Use {
  role: 'agent' | 'check';
  writable?: readonly string[];
}

/** A working folder outside the repository, with a private `.git`. As a GitPlace it is that private repository. */
export interface Workspace extends GitPlace {
  /** What agents, checks and hooks inherit here: no GitHub tokens, and a `ROUNDFIX_SLOT`. */
  readonly env: Environment;
  /** Leaves exactly that tree, pristine dependencies and the builds that can be trusted, whatever was done here before. */
  checkout(checkout: Checkout): Promise<InstallFailure | undefined>;
  /**
   * Stores the files as they are now in the user's repository, ignored ones aside, and returns the tree's id.
   * It throws `WorkspaceLost` if the folder was deleted or emptied.
   */
  snapshot(): Promise<string>;
  /** While it holds a Run's unsaved work, nothing but `Workspaces.rescue` may touch it, even after our death. */
  setUnsaved(runId: string | undefined): void;
  /** Wraps a command line in the sandbox, where there is one. */
  confine(command: Command, use: Use): Command;
  release(): void;
}

export interface Workspaces {
  /**
   * A workspace that nobody else has. Call `checkout` before use. Those that agents work in and those that judge
   * are kept apart, so that an agent cannot fill a cache that a check reads. `prefer` asks for a folder used before.
   */
  lease(role: 'agent' | 'check', prefer?: string): Promise<Workspace>;
  /**
   * The workspace at `folder`, exactly as a dead Run left it, if it still holds that Run's unsaved work.
   * `checkout` is where that Run was started, which may have been moved since.
   */
  rescue(folder: string, runId: string, checkout?: string): Promise<Workspace | undefined>;
  /** Differs from one Run to the next if what a workspace gets besides its tree does. */
  fingerprint?(): Promise<string>;
}

/** What a workspace holds besides its tree. */
export interface Supplies {
  sources: readonly UntrackedFiles[];
  seeds: readonly Seed[];
}

/** A workspace in which dependencies can be installed. */
export interface InstallSite {
  workspace: Workspace;
  role: Use['role'];
  slotFolder: string;
  fill(tree: TreeListing, supplies: Supplies): Promise<void>;
  /** What is there besides `tree`, less the builds that are kept without help. */
  untracked(tree: TreeListing): Promise<string[]>;
}

export interface Supplier {
  /** What goes with `tree`. Where that must first be installed, it is done at `site`. */
  suppliesFor(tree: TreeListing, site: InstallSite): Promise<Supplies | InstallFailure>;
}
