import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../config/schema.ts';
import type { Repository } from '../git/repository.ts';
import { sha256 } from '../system/digest.ts';
import type { Invocation } from '../system/invocation.ts';
import { DependencySupplier, type Holdings, holdingsOf, INSTALLS_FOLDER } from './dependencies/supplier.ts';
import { poolFolders } from './location.ts';
import { OwnCode } from './own-code.ts';
import { requireNoLinkBack, requireUsableWorkspaces } from './preflight.ts';
import { type GitTemplate, readGitTemplate } from './private-git.ts';
import { requireSandbox } from './sandbox.ts';
import { SlotWorkspace, type WorkspaceSource } from './slot-workspace.ts';
import { claimFreeSlot, claimIdleSlot, claimSlot, poolFolder, readUnsaved, slotNameOf } from './slots.ts';
import { fingerprintOf } from './untracked-files.ts';
import type { Workspace, Workspaces } from './workspace.ts';

/** A repository's workspaces. They outlive a Run, because resetting one is some twenty times cheaper than making one. */
export class WorkspacePool implements Workspaces {
  private readonly folder: string;
  private readonly source: WorkspaceSource;
  private holdings: Promise<Holdings> | undefined;
  private usable: Promise<void> | undefined;

  constructor(
    private readonly repository: Repository,
    private readonly config: Config,
    invocation: Invocation,
  ) {
    let template: Promise<GitTemplate> | undefined;
    this.folder = poolFolder(config.worktree.location, repository.mainRoot);
    this.source = {
      repository,
      root: repository.root,
      readable: [join(repository.commonDir, 'objects')],
      config,
      signal: invocation.signal,
      supplier: new DependencySupplier({
        objects: repository.objects,
        worktree: config.worktree,
        invocation,
        store: join(this.folder, INSTALLS_FOLDER),
        holdings: () => this.readHoldings(),
      }),
      ownCode: new OwnCode(repository.objects, repository.root, invocation),
      gitTemplate: () => (template ??= readGitTemplate(repository)),
      memories: new Map(),
    };
  }

  /** Refuses, before anything is changed, what would make every workspace useless. */
  async preflight(base: string): Promise<void> {
    await this.requireUsable();
    await requireNoLinkBack(this.repository, base);
  }

  async fingerprint(): Promise<string> {
    const { installed, copies } = await this.readHoldings();
    return sha256([this.repository.env.PATH, ...[...installed, ...copies].map(fingerprintOf)].join());
  }

  private readHoldings(): Promise<Holdings> {
    this.holdings ??= holdingsOf(this.repository, this.config.worktree.copy);
    return this.holdings;
  }

  private async requireUsable(): Promise<void> {
    requireUsableWorkspaces(this.repository, this.config);
    await requireSandbox(this.config, this.repository.env, this.source.signal);
  }

  async lease(role: 'agent' | 'check', prefer?: string): Promise<Workspace> {
    this.usable ??= this.requireUsable();
    await this.usable;
    const { mainRoot } = this.repository;
    const name = prefer && slotNameOf(prefer);
    const preferred = name?.startsWith(`${role}-`) ? await claimIdleSlot(join(this.folder, name), mainRoot) : undefined;
    return new SlotWorkspace(this.source, preferred ?? (await claimFreeSlot(this.folder, role, mainRoot)));
  }

  async rescue(folder: string, runId: string, checkout?: string): Promise<Workspace | undefined> {
    const name = slotNameOf(folder);
    // A project that was moved has a new pool. One that was copied must leave the original's alone.
    const wasHere =
      checkout === this.repository.root || (checkout !== undefined && !existsSync(join(checkout, '.git')));
    const former = poolFolders(this.config.worktree.location, this.repository.mainRoot)[1];
    const isFormer = former && readUnsaved(join(former, name))?.run === runId;
    const slotFolder = wasHere ? join(folder, '..', '..') : join(isFormer ? former : this.folder, name);
    const isOurs = name.startsWith('agent-') && readUnsaved(slotFolder)?.run === runId;
    const slot = isOurs ? await claimSlot(slotFolder, folder) : undefined;
    const workspace = slot && new SlotWorkspace(this.source, slot);
    if (!workspace || existsSync(workspace.cwd)) return workspace;
    // Someone deleted it. A snapshot would claim that the agent had removed every file.
    workspace.setUnsaved(undefined);
    workspace.release();
    return undefined;
  }
}
