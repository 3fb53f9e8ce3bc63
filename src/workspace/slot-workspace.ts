import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Repository } from '../git/repository.ts';
import { digest } from '../system/digest.ts';
import { listFolder, overwrite, readIfExists } from '../system/files.ts';
import type { Command, Environment } from '../system/process.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { toolOf } from './builds.ts';
import { mayConvert } from './conversions.ts';
import { byproductTest, pathsIn, UNTRACKED } from './dependencies/installed.ts';
import { workspaceEnvironment } from './environment.ts';
import { isFolder, WorkspaceLost, wasEmptied } from './intact.ts';
import { KeptBuilds } from './kept-builds.ts';
import { Mirror } from './mirror.ts';
import { plainPath } from './named-files.ts';
import type { OwnCode } from './own-code.ts';
import { type GitTemplate, writeGitDirectory } from './private-git.ts';
import { ensureFolder, removeEntry } from './removal.ts';
import { confine } from './sandbox.ts';
import { type Contents, claimSlotNumber, readUnsaved, type Slot, type SlotNumber, writeUnsaved } from './slots.ts';
import { TrackedFiles } from './tracked-files.ts';
import { isVacant, type TreeListing, treeListingOf } from './tree-listing.ts';
import { fingerprintOf, listUntrackedFiles, outermost } from './untracked-files.ts';
import type { InstallSite, Supplier, Supplies } from './workspace.ts';
import { type Checkout, HANDOUT_FOLDER, type InstallFailure, type Use, type Workspace } from './workspace.ts';

/** What the workspaces of one project share. */
export interface WorkspaceSource {
  /** Where trees are read from and snapshots are stored. */
  repository: Repository;
  /** The user's folder that workspaces stand in for. */
  root: string;
  /** The object folders that a workspace's `.git` borrows, which a sandbox must let it read. */
  readable: readonly string[];
  config: Config;
  signal: AbortSignal;
  supplier: Supplier;
  ownCode: OwnCode;
  gitTemplate(): Promise<GitTemplate>;
  /** What each slot keeps between leases. It asks for the same number again, since its bootstrap ran with that. */
  memories: Map<string, { number: number; mirror: Mirror }>;
}

export class SlotWorkspace implements Workspace {
  readonly cwd: string;
  private readonly plainEnv: Environment;
  private readonly builds: KeptBuilds;
  private readonly number: SlotNumber;
  private readonly files: TrackedFiles;
  private readonly mirror: Mirror;
  private contents: Contents | undefined;

  constructor(
    private readonly source: WorkspaceSource,
    private readonly slot: Slot,
  ) {
    const memory = source.memories.get(slot.folder);
    this.number = claimSlotNumber(source.config.worktree.location, memory?.number ?? source.memories.size + 1);
    this.mirror = memory?.mirror ?? new Mirror(slot.tree, join(slot.folder, 'mirrored'));
    source.memories.set(slot.folder, { number: this.number.value, mirror: this.mirror });
    this.cwd = slot.tree;
    this.plainEnv = workspaceEnvironment(source.repository.env, source.root, slot.tree, this.number.value);
    this.files = new TrackedFiles(source.repository, slot.tree, join(slot.folder, 'index'));
    this.builds = new KeptBuilds(source.repository.objects, slot.tree, join(slot.folder, 'builds'), this.caches);
    this.contents = readUnsaved(slot.folder)?.contents;
  }

  get env(): Environment {
    return this.source.ownCode.environment({ cwd: this.cwd, env: this.plainEnv });
  }

  async checkout(checkout: Checkout): Promise<InstallFailure | undefined> {
    const { base, tree, branch = 'roundfix', lenient, check, extra = [] } = checkout;
    const { supplier, root, ownCode } = this.source;
    const [committed, wanted] = await Promise.all([this.listing(base), this.listing(tree ?? base)]);
    const role = check || basename(this.slot.folder).startsWith('check-') ? 'check' : 'agent';
    const extras = listUntrackedFiles(root, extra, { follow: () => true });
    const fill = async (contents: TreeListing, { sources, seeds }: Supplies): Promise<void> => {
      const supplies = { sources: outermost([...sources, ...extras]), seeds };
      const template = await this.source.gitTemplate();
      await this.restore(contents, supplies, { base, role, check, template });
      writeGitDirectory(join(this.cwd, '.git'), template, branch, base);
      await this.files.exportIndex(join(this.cwd, '.git', 'index'), contents.id, committed.id);
    };
    const untracked = (contents: TreeListing): Promise<string[]> => this.untracked(contents);
    const site: InstallSite = { workspace: this, role, slotFolder: this.slot.folder, fill, untracked };

    let supplies = await supplier.suppliesFor(wanted, site);
    if ('command' in supplies && lenient && wanted !== committed)
      supplies = await supplier.suppliesFor(committed, site);
    await fill(wanted, 'command' in supplies ? { sources: [], seeds: [] } : supplies);
    if ('command' in supplies) return supplies;
    const confine = (command: Command): Command => this.confine(command, { role: 'check' });
    for (const line of check ?? []) await ownCode.require(line, wanted, { cwd: this.cwd, env: this.plainEnv, confine });
    return undefined;
  }

  async snapshot(): Promise<string> {
    const { tree, base, filling, supplied = [] } = this.contents ?? {};
    // Once its lock is deleted with it, the same folder may be filled again for someone else.
    if (filling !== undefined && readIfExists(this.fillingFile) !== filling)
      throw new WorkspaceLost(this.cwd, 'deleted');
    if (!isFolder(this.cwd) || !this.files.hasIndex) throw this.lost('deleted');
    const { objects } = this.source.repository;
    // No ref holds a tree with edits in it, so `git gc --prune=now` may have taken it.
    const origin = tree !== undefined && (await objects.find(tree)) ? tree : base;
    const given = origin === undefined ? undefined : await this.listing(origin);
    const ours = new Set([HANDOUT_FOLDER, ...supplied]);
    const isByproduct = byproductTest(this.cwd, given);
    this.ensureRoot();
    const snapshot = await this.files.store(
      (path) => ours.has(path) || ancestorsOf(path).some((folder) => ours.has(folder)) || isByproduct(path),
    );
    if (given && (await wasEmptied(objects, this.cwd, given, snapshot))) throw this.lost('emptied');
    return snapshot;
  }

  private lost(how: 'deleted' | 'emptied'): WorkspaceLost {
    this.setUnsaved(undefined);
    return new WorkspaceLost(this.cwd, how);
  }

  private get fillingFile(): string {
    return join(this.slot.folder, 'filling');
  }

  setUnsaved(run: string | undefined): void {
    writeUnsaved(this.slot.folder, run === undefined ? undefined : { run, contents: this.contents });
  }

  confine(command: Command, use: Use): Command {
    const { config, readable } = this.source;
    return confine(command, { config, workspace: this, readable, use });
  }

  release(): void {
    this.number.release();
    this.slot.release();
  }

  protected listing(treeish: string): Promise<TreeListing> {
    return treeListingOf(this.source.repository.objects, treeish);
  }

  private async untracked(tree: TreeListing): Promise<string[]> {
    const kept = this.builds.present(tree).filter((build) => !toolOf(build)?.perCheck && !toolOf(build)?.configuration);
    const paths = pathsIn((await this.files.git(UNTRACKED)).text);
    return paths.filter((path) => !kept.some((build) => build.paths.includes(path)));
  }

  private async restore(
    tree: TreeListing,
    supplies: Supplies,
    {
      base,
      role,
      check = [],
      template,
    }: Pick<Checkout, 'base' | 'check'> & Pick<Use, 'role'> & { template: GitTemplate },
  ): Promise<void> {
    const sources = supplies.sources.filter(({ path }) => isVacant(tree, path));
    const copied = sources.map(({ path }) => path);
    const seeds = supplies.seeds.filter(({ paths }) => paths.every((path) => isVacant(tree, path)));
    const given = [...sources.map(fingerprintOf), ...seeds.map(({ stamp }) => stamp)];
    const builder = { role, check: digest(JSON.stringify([check, given])), tree: tree.id };
    const isNew = !existsSync(this.cwd) && !this.files.hasIndex;
    this.ensureRoot();
    const filling = randomUUID();
    overwrite(this.fillingFile, filling);
    await this.builds.putAside();
    const reuse = await this.builds.reusable(builder, tree, copied);
    const changed = reuse.flatMap(({ changes }) => changes.map(({ path }) => path));
    const isVerbatim = !mayConvert(template, tree, this.source.repository.env);
    const tracked = this.files.restore(tree, { kept: ['.git', ...copied], renewed: new Set(changed), isVerbatim });
    // Git prunes the folders of what it removes, so copies can be made beside it only where it has nothing to remove.
    const after = isNew ? undefined : tracked;
    const both = [tracked, this.mirror.restore(sources, { after, signal: this.source.signal })];
    await Promise.allSettled(both);
    await Promise.all(both);
    await this.builds.bringBack(builder, tree, reuse, seeds);
    const built = [...reuse.map(({ build }) => build), ...seeds].flatMap(({ paths }) => paths);
    const supplied = [...copied, ...built, ...(this.caches ?? []).filter((path) => isVacant(tree, path))];
    this.contents = { tree: tree.id, supplied, base, filling };
  }

  private get caches(): string[] | undefined {
    return this.source.config.worktree.caches?.map(plainPath);
  }

  /** Whatever is left beside the workspace goes too: tools look upwards for `node_modules` and for their config. */
  private ensureRoot(): void {
    const parent = dirname(this.cwd);
    ensureFolder(parent);
    for (const name of listFolder(parent)) if (name !== basename(this.cwd)) removeEntry(parent, name);
    ensureFolder(this.cwd);
  }
}
