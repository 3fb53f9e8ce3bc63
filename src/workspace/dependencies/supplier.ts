import { dirname, join, normalize } from 'node:path';
import { Mutex } from 'async-mutex';
import type { Config } from '../../config/schema.ts';
import type { ObjectStore } from '../../git/objects.ts';
import type { Repository } from '../../git/repository.ts';
import type { Invocation } from '../../system/invocation.ts';
import { ownToken } from '../../system/watchdog.ts';
import { remove } from '../removal.ts';
import { digest } from '../slots.ts';
import { fileAt, fileFinder, type TreeListing, treeListingOf } from '../tree-listing.ts';
import { eachFile, listUntrackedFiles, type UntrackedFiles } from '../untracked-files.ts';
import type { InstallFailure, InstallSite, Supplier, Supplies } from '../workspace.ts';
import { type Declaration, declarationsOf, type InstallStep, planInstall } from './install-plan.ts';
import { readInstall, storeInstall } from './install-store.ts';
import { findInstalled, isDependency } from './installed.ts';
import { runInstall } from './run-install.ts';

export const INSTALLS_FOLDER = 'installs';

/** What the user's checkout holds besides its tree. */
export interface Holdings {
  installed: UntrackedFiles[];
  copies: UntrackedFiles[];
  /** The tree that `installed` is taken to be for. */
  tree: string | undefined;
}

export interface SupplySetting {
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
  /** Changes when the user installs. */
  receipts: string;
}

const RECEIPT = /\/(\.package-lock\.json|\.modules\.yaml|\.yarn-integrity|\.yarn-state\.yml|RECORD|installed\.json)$/;
const findCrates = fileFinder((name) => name === 'Cargo.toml');
const plain = (path: string): string => normalize(path).replace(/\/$/, '');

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
    const { bootstrap, caches: named } = this.setting.worktree;
    const caches = named?.map(plain) ?? findCrates(tree).map(([path]) => join(dirname(path), 'target'));
    const withCopies = (sources: UntrackedFiles[]): Supplies => ({
      sources: outermost([...sources, ...baseline.copies]),
      caches,
    });

    const installed = baseline.installed.map(({ path }) => path);
    const steps = bootstrap
      ? [{ folder: '.', command: bootstrap }]
      : planInstall(tree, wants, baseline.declarations, installed);
    const declared = wants.map((declaration) => declaration.digest).join();
    const folder = bootstrap
      ? this.bootstrapFolder(site, `${declared} ${namedFiles(tree, bootstrap)}`)
      : join(this.setting.store, digest(`${declared} ${baseline.receipts} ${process.version}`));

    // An earlier Run may have landed new dependencies that the user has not installed yet.
    const sources = this.stored(folder) ?? (steps.length === 0 ? baseline.installed : undefined);
    if (sources) return withCopies(sources);
    return this.installing.runExclusive(async () => {
      if (!this.stored(folder)) {
        await site.fill(tree, withCopies(baseline.installed));
        const failure = await this.run(steps, site);
        if (failure) return failure;
        const wanted = (path: string): boolean =>
          bootstrap ? !caches.includes(path) : installed.includes(path) || isDependency(site.workspace.cwd, path);
        storeInstall(folder, site.workspace.cwd, (await site.untracked()).filter(wanted));
      }
      return withCopies(this.stored(folder) ?? []);
    });
  }

  private async run(steps: readonly InstallStep[], { workspace }: InstallSite): Promise<InstallFailure | undefined> {
    const limits = { timeoutMs: this.setting.worktree.bootstrap_timeout, signal: this.setting.invocation.signal };
    for (const step of steps) {
      this.setting.invocation.note(`preparing workspace ${workspace.env.ROUNDFIX_SLOT}: ${step.command}`);
      const failure = await runInstall(workspace, step, limits);
      if (failure) return failure;
    }
    return undefined;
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
    const { objects } = this.setting;
    const holdings = await this.setting.holdings();
    const { installed, tree } = holdings;
    const receipts: string[] = [];
    for (const source of installed) eachFile(source, (path, { stamp }) => RECEIPT.test(path) && receipts.push(stamp));
    const declarations = tree ? await declarationsOf(objects, await treeListingOf(objects, tree)) : [];
    return { ...holdings, declarations, receipts: digest(receipts.join()) };
  }
}

/** A checkout's installed dependencies, and the files that `worktree.copy` names. */
export async function holdingsOf(repository: Repository, copy: readonly string[] = []): Promise<Holdings> {
  const { root, objects } = repository;
  const [paths, head] = await Promise.all([findInstalled(repository), objects.find('HEAD^{tree}')]);
  const follow = (): boolean => true;
  const [installed, copies] = [
    listUntrackedFiles(root, paths, { follow }),
    listUntrackedFiles(root, copy.map(plain), { follow }),
  ];
  return { installed, copies, tree: head?.id };
}

/** The ids of the tracked files that a command names, such as its script or its list of packages. */
function namedFiles(tree: TreeListing, command: string): string[] {
  return command.split(/[\s'"=;&|<>()]+/).flatMap((word) => fileAt(tree, normalize(word))?.id ?? []);
}

/** Without those that an earlier one, or a wider one, already holds. */
function outermost(sources: readonly UntrackedFiles[]): UntrackedFiles[] {
  const paths = sources.map(({ path }) => path);
  const wider = (path: string): boolean => paths.some((other) => path.startsWith(`${other}/`));
  return sources.filter(({ path }, index) => paths.indexOf(path) === index && !wider(path));
}
