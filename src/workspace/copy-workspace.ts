import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Repository } from '../git/repository.ts';
import type { Invocation } from '../system/invocation.ts';
import { mayConvert } from './conversions.ts';
import { isDependency } from './dependencies/installed.ts';
import { DependencySupplier, INSTALLS_FOLDER } from './dependencies/supplier.ts';
import { ExactBytes } from './exact-bytes.ts';
import { OwnCode } from './own-code.ts';
import type { GitTemplate } from './private-git.ts';
import { remove } from './removal.ts';
import { SlotWorkspace, type WorkspaceSource } from './slot-workspace.ts';
import type { Slot } from './slots.ts';
import { attachSubmodules, findStandingSubmodules, type StandingSubmodule } from './submodules.ts';
import type { TreeListing } from './tree-listing.ts';
import type { UntrackedFiles } from './untracked-files.ts';
import type { Checkout, InstallFailure } from './workspace.ts';

/** The user's folder as it was read. */
interface Survey {
  repository: Repository;
  users: Repository | undefined;
  template: GitTemplate;
  tree: TreeListing;
  ignored: readonly UntrackedFiles[];
}

/** A workspace that is a copy of the user's folder. */
export class CopyWorkspace extends SlotWorkspace {
  private readonly exactBytes: ExactBytes | undefined;
  private readonly users: Repository | undefined;
  private submodules: Promise<StandingSubmodule[]> | undefined;

  constructor(slot: Slot, survey: Survey, config: Config, invocation: Invocation) {
    const installs = join(slot.folder, INSTALLS_FOLDER);
    // What the user has installed now is what counts, not what an earlier proposal asked for.
    remove(installs);
    super(sourceOf(survey, installs, config, invocation), slot);
    this.users = survey.users;
    const { repository, template, tree } = survey;
    if (mayConvert(template, tree, repository.env)) this.exactBytes = new ExactBytes(repository.root, slot.tree, tree);
  }

  override async checkout(checkout: Checkout): Promise<InstallFailure | undefined> {
    const failure = await super.checkout(checkout);
    this.exactBytes?.restore(await this.listing(checkout.tree ?? checkout.base));
    this.submodules ??= this.users && findStandingSubmodules(this.users);
    await attachSubmodules(this, (await this.submodules) ?? []);
    return failure;
  }
}

/** The one in which the agent and the checks take turns. */
export class SharedCopy extends CopyWorkspace {
  /** It stays ours between one borrower and the next, until `close`. */
  override release(): void {}

  close(): void {
    super.release();
  }
}

function sourceOf(survey: Survey, store: string, config: Config, invocation: Invocation): WorkspaceSource {
  const { repository, users, template, tree, ignored } = survey;
  const { root, objects, gitDir } = repository;
  const installed = ignored.filter(({ path }) => isDependency(root, path));
  const holdings = { root, installed, copies: ignored.filter((source) => !installed.includes(source)), tree: tree.id };
  // A bootstrap's output is among the ignored files already.
  const worktree = { ...config.worktree, bootstrap: undefined };
  return {
    repository,
    root,
    readable: [gitDir, ...(users ? [users.commonDir] : [])].map((folder) => join(folder, 'objects')),
    config,
    signal: invocation.signal,
    supplier: new DependencySupplier({ objects, worktree, invocation, store, holdings: async () => holdings }),
    ownCode: new OwnCode(objects, root, invocation),
    gitTemplate: async () => ({ ...template, 'objects/info/alternates': `${join(gitDir, 'objects')}\n` }),
    memories: new Map(),
  };
}
