import { join, normalize } from 'node:path';
import { Mutex } from 'async-mutex';
import type { Config } from '../../config/schema.ts';
import type { ObjectStore } from '../../git/objects.ts';
import type { Repository } from '../../git/repository.ts';
import { digest } from '../../system/digest.ts';
import type { Invocation } from '../../system/invocation.ts';
import { oneLine } from '../../system/text.ts';
import { isAtOrUnder } from '../../system/tree-paths.ts';
import { ownToken } from '../../system/watchdog.ts';
import { findAgentFiles } from '../agent-files.ts';
import { type Seed, separateBuilds } from '../builds.ts';
import { findNamedFiles, plainPath } from '../named-files.ts';
import { remove } from '../removal.ts';
import { fileAt, type TreeListing, treeListingOf } from '../tree-listing.ts';
import { listUntrackedFiles, outermost, summaryOf, type UntrackedFiles } from '../untracked-files.ts';
import type { InstallFailure, InstallSite, Supplier, Supplies } from '../workspace.ts';
import { type Declaration, declarationsOf, type InstallStep, planInstall } from './install-plan.ts';
import { filesOfInstall, readInstall, storeInstall } from './install-store.ts';
import { findInstalled, isDependency, listUntracked } from './installed.ts';
import { runInstall } from './run-install.ts';
import { findShortfalls } from './shortfalls.ts';

export const INSTALLS_FOLDER = 'installs';

/** What the user's checkout holds besides its tree. */
export interface Holdings {
  root: string;
  installed: UntrackedFiles[];
  copies: UntrackedFiles[];
  /** What only an agent gets. */
  agentFiles?: UntrackedFiles[];
  /** The tree that `installed` is taken to be for. */
  tree: string | undefined;
}

interface SupplySetting {
  objects: ObjectStore;
  worktree: Config['worktree'];
  invocation: Invocation;
  /** Where installs are kept, by what they were made for. */
  store: string;
  /** Called once, when it is first needed. */
  holdings(): Promise<Holdings>;
}

interface Baseline extends Holdings {
  declarations: Declaration[];
  seeds: Seed[];
  /** Those that could not be made up for are taken out. */
  shortfalls: InstallStep[];
  /** Changes when the user installs. */
  receipts: string;
}

/** Gives a tree the user's installed dependencies while it declares the same ones, and its own install when not. */
export class DependencySupplier implements Supplier {
  private baseline: Promise<Baseline> | undefined;
  private readonly installs = new Map<string, UntrackedFiles[]>();
  private readonly bootstrapped = new Set<string>();
  // Installers that run at once fight over their locks and caches.
  private readonly installing = new Mutex();

  constructor(private readonly setting: SupplySetting) {}

  async suppliesFor(tree: TreeListing, site: InstallSite): Promise<Supplies | InstallFailure> {
    this.baseline ??= this.readBaseline();
    const [baseline, wants] = await Promise.all([this.baseline, declarationsOf(this.setting.objects, tree)]);
    const { bootstrap } = this.setting.worktree;
    const withCopies = (sources: UntrackedFiles[], seeds: Seed[] = []): Supplies => ({
      sources: outermost([
        ...sources,
        ...baseline.copies,
        ...(site.role === 'agent' ? (baseline.agentFiles ?? []) : []),
      ]),
      seeds: [...seeds, ...baseline.seeds],
    });

    const installed = baseline.installed.map(({ path }) => path);
    const changed = planInstall(tree, wants, baseline.declarations, { root: baseline.root, installed });
    const owed = baseline.shortfalls.filter((one) => !changed.some((step) => isSameStep(one, step)));
    const steps = bootstrap ? [{ folder: '.', command: bootstrap }] : [...changed, ...owed];
    const declared = [...wants.map(({ digest }) => digest), ...baseline.shortfalls.map(({ folder }) => folder)].join();
    const folder = bootstrap
      ? this.bootstrapFolder(site, `${declared} ${namedFiles(tree, bootstrap)}`)
      : join(this.setting.store, digest(`${declared} ${baseline.receipts} ${process.version}`));
    const withInstall = (): Supplies => {
      const stored = this.stored(folder) ?? [];
      if (!bootstrap || stored.length === 0) return withCopies(stored);
      const { sources, seeds } = separateBuilds(stored, { root: filesOfInstall(folder), tree });
      return withCopies(sources, seeds);
    };

    // An earlier Run may have landed new dependencies that the user has not installed yet.
    if (this.stored(folder)) return withInstall();
    if (steps.length === 0) return withCopies(baseline.installed);
    const supplies = await this.installing.runExclusive(async () => {
      if (this.stored(folder)) return withInstall();
      if (owed.some((step) => !baseline.shortfalls.includes(step))) return undefined;
      await site.fill(tree, withCopies(baseline.installed));
      for (const step of steps) {
        const failure = await this.run(step, site);
        if (failure) return step.shortfall ? this.goWithout(step, failure, baseline) : failure;
      }
      const isInstalled = (path: string): boolean => installed.includes(path) || isDependency(site.workspace.cwd, path);
      const made = await site.untracked(tree);
      const isCopy = (path: string): boolean =>
        baseline.agentFiles?.some((file) => isAtOrUnder(path, file.path)) ?? false;
      storeInstall(folder, site.workspace.cwd, made.filter(bootstrap ? (path) => !isCopy(path) : isInstalled));
      return withInstall();
    });
    return supplies ?? this.suppliesFor(tree, site);
  }

  private run(step: InstallStep, { workspace }: InstallSite): Promise<InstallFailure | undefined> {
    const { worktree, invocation } = this.setting;
    const because = step.shortfall ? `, since ${oneLine(step.shortfall)}` : '';
    invocation.note(`preparing workspace ${workspace.env.ROUNDFIX_SLOT}: ${step.command}${because}`);
    return runInstall(workspace, step, { timeoutMs: worktree.bootstrap_timeout, signal: invocation.signal });
  }

  /** The user may be offline, or have no need of it. That is no proposal's fault, so it is said, and work goes on. */
  private goWithout(step: InstallStep, { command, output }: InstallFailure, baseline: Baseline): undefined {
    baseline.shortfalls = baseline.shortfalls.filter((other) => other !== step);
    const ending = oneLine(output.split('\n').slice(-4).join(' '), 300);
    this.setting.invocation.note(
      `warning: ${oneLine(step.shortfall ?? '')}, and \`${command}\` failed in a workspace (${ending}). Checks use what your checkout has until you install there.`,
    );
  }

  /** A bootstrap may set up a database for its slot, or build from the source, so no other slot or Run reuses it. */
  private bootstrapFolder({ slotFolder, workspace }: InstallSite, inputs: string): string {
    const folder = join(slotFolder, INSTALLS_FOLDER);
    if (!this.bootstrapped.has(folder)) remove(folder);
    this.bootstrapped.add(folder);
    return join(folder, digest(`${inputs} ${workspace.env.ROUNDFIX_SLOT} ${ownToken}`));
  }

  private stored(folder: string): UntrackedFiles[] | undefined {
    const sources = this.installs.get(folder) ?? readInstall(folder);
    if (sources) this.installs.set(folder, sources);
    return sources;
  }

  private async readBaseline(): Promise<Baseline> {
    const { objects, worktree } = this.setting;
    const holdings = await this.setting.holdings();
    const { root, installed, copies } = holdings;
    const receipts = digest(installed.flatMap((source) => summaryOf(source).receipts).join());
    if (!holdings.tree) return { ...holdings, receipts, declarations: [], seeds: [], shortfalls: [] };
    const tree = await treeListingOf(objects, holdings.tree);
    const declarations = await declarationsOf(objects, tree);
    const standing = { objects, root, tree, declarations, installed: installed.map(({ path }) => path) };
    const shortfalls = worktree.bootstrap ? [] : await findShortfalls(standing);
    const { sources, seeds } = separateBuilds(copies, { root, tree, named: worktree.caches?.map(plainPath) });
    return { ...holdings, copies: sources, receipts, declarations, seeds, shortfalls };
  }
}

const isSameStep = (a: InstallStep, b: InstallStep): boolean => a.folder === b.folder && a.command === b.command;

/** A checkout's installed dependencies, the files that are named to be copied, and its settings for agents. */
export async function holdingsOf(repository: Repository, copy?: readonly string[]): Promise<Holdings> {
  const { root, objects } = repository;
  const [untracked, named, head] = await Promise.all([
    listUntracked(repository),
    findNamedFiles(repository, copy),
    objects.find('HEAD^{tree}'),
  ]);
  const list = (paths: readonly string[]): UntrackedFiles[] => listUntrackedFiles(root, paths, { follow: () => true });
  const installed = list(await findInstalled(repository, untracked));
  return { root, installed, copies: list(named), agentFiles: list(findAgentFiles(root, untracked)), tree: head?.id };
}

/** The ids of the tracked files that a command names, such as its script or its list of packages. */
function namedFiles(tree: TreeListing, command: string): string[] {
  return command.split(/[\s'"=;&|<>()]+/).flatMap((word) => fileAt(tree, normalize(word))?.id ?? []);
}
