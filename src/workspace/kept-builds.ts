import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, utimesSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { ObjectStore } from '../git/objects.ts';
import { type Change, diffTrees } from '../git/trees.ts';
import { listFolder, readIfExists, writeAtomic } from '../system/files.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import type { SourceChange } from '../toolchains/builds/build-tool.ts';
import { parseManifest } from '../toolchains/manifest.ts';
import { type Build, findBuilds, isRealPath, mayHoldBuilds, overlaps, plantSeed, type Seed, toolOf } from './builds.ts';
import { ensureFolder, remove } from './removal.ts';
import { isVacant, type TreeListing, treeListingOf } from './tree-listing.ts';

/** Whom a checkout was made for. An agent's builds never reach a check, even where both use one folder. */
interface Builder {
  role: 'agent' | 'check';
  /** Stands for the check's commands and for the untracked files that it was given. */
  check: string;
  tree: string;
}

interface Stored extends Build, Builder {
  /** The folder in which its paths lie, under their numbers. */
  id: string;
}

interface Records {
  /** Who has the workspace's folder now. */
  builder?: Builder;
  stored: Stored[];
}

/** The builds that a checkout is to get, each with how its tree differs from the one that was built. */
type Reuse = { build: Stored; changes: Change[] }[];

const RECORDS_FILE = 'builds.json';
const CHECKS_REMEMBERED = 4;

/** Moves a workspace's builds aside before each checkout, and back afterwards as far as they can be trusted. */
export class KeptBuilds {
  /** Read once, so that nothing which runs in the workspace afterwards can replace them. */
  private records: Records;

  constructor(
    private readonly objects: ObjectStore,
    private readonly root: string,
    private readonly folder: string,
    /** `worktree.caches`, which stands in place of all that is inferred. */
    private readonly named: readonly string[] | undefined,
  ) {
    this.records = { stored: [], ...parseManifest(readIfExists(join(folder, RECORDS_FILE))) };
  }

  /** The builds in the workspace, which holds `tree`, that are kept. */
  present(tree: TreeListing): Build[] {
    const { root, named } = this;
    return findBuilds(root, tree, named).filter((build) => !named || overlaps(build, named));
  }

  async putAside(): Promise<void> {
    const { builder } = this.records;
    if (!builder) return;
    const isKnown = existsSync(this.root) && (await this.objects.find(builder.tree));
    const builds = isKnown ? this.present(await treeListingOf(this.objects, builder.tree)) : [];
    const kept = builds.filter((build) => builder.role === 'check' || !toolOf(build)?.perCheck);
    const fresh = kept.map((build) => ({ ...build, ...builder, id: randomUUID() }));
    for (const { id, paths } of fresh) {
      mkdirSync(join(this.folder, id), { recursive: true });
      for (const [at, path] of paths.entries()) renameSync(join(this.root, path), join(this.folder, id, `${at}`));
    }
    const isReplaced = (old: Stored): boolean => fresh.some((one) => isFor(old, one) && overlaps(old, one.paths));
    const stored = [...fresh, ...this.records.stored.filter((old) => !isReplaced(old))];
    const checks = [...new Set(stored.flatMap((one) => (toolOf(one)?.perCheck ? one.check : [])))];
    this.save({
      stored: stored.filter((one) => !toolOf(one)?.perCheck || checks.indexOf(one.check) < CHECKS_REMEMBERED),
    });
  }

  /** A tool's build makes way for the files that the workspace is `supplied` with. */
  async reusable(builder: Builder, tree: TreeListing, supplied: readonly string[]): Promise<Reuse> {
    const reuse: Reuse = [];
    const diffs = new Map<string, Change[]>();
    for (const build of this.records.stored) {
      const fits = build.paths.every((path) => isVacant(tree, path)) && !(build.tool && overlaps(build, supplied));
      const isWanted = this.named ? overlaps(build, this.named) : build.tool !== undefined;
      if (!isFor(build, builder) || !fits || !isWanted || !(await this.objects.find(build.tree))) continue;
      const changes = diffs.get(build.tree) ?? (await diffTrees(this.objects, build.tree, tree.id));
      diffs.set(build.tree, changes);
      reuse.push({ build, changes });
    }
    return reuse;
  }

  /** Call once the tree and its supplies are in place. */
  async bringBack(builder: Builder, tree: TreeListing, reuse: Reuse, seeds: readonly Seed[]): Promise<void> {
    for (const { build, changes } of reuse) {
      const places = build.paths.map((_, at) => join(this.folder, build.id, `${at}`));
      if (!places.every((place) => existsSync(place))) continue;
      for (const [at, path] of build.paths.entries()) {
        for (const folder of ancestorsOf(path)) ensureFolder(join(this.root, folder));
        remove(join(this.root, path));
        renameSync(places[at] ?? '', join(this.root, path));
      }
      await this.prune(build, changes);
    }
    for (const seed of seeds) if (plantSeed(seed, this.root)) await this.prune(seed, []);
    for (const build of [...reuse.map((one) => one.build), ...seeds]) this.configureAgain(build);
    const stored = this.records.stored.filter((one) => !reuse.some(({ build }) => build === one));
    if (this.named?.length || mayHoldBuilds(tree)) this.save({ builder, stored });
  }

  private async prune(build: Build, changes: readonly Change[]): Promise<void> {
    const inProject = (path: string): string => relative(`/${build.project}`, `/${path}`);
    const distrusted = await toolOf(build)?.distrusted({
      project: join(this.root, build.project),
      paths: build.paths.map(inProject),
      changes: changes.map(({ path, before, after }): SourceChange => {
        return { path: inProject(path), kind: before && after ? 'edited' : after ? 'added' : 'removed' };
      }),
    });
    for (const path of distrusted ?? []) {
      if (isRealPath(this.root, join(build.project, dirname(path)))) remove(join(this.root, build.project, path));
    }
  }

  /** That brings back what configuring writes, and finds the new files that a glob is to match. */
  private configureAgain(build: Build): void {
    const { configuration } = toolOf(build) ?? {};
    const file = configuration && join(build.paths[0] ?? '', configuration);
    if (file && isRealPath(this.root, file)) utimesSync(join(this.root, file), new Date(), new Date());
  }

  /** What has no record, as after a crash, is removed. */
  private save(records: Records): void {
    this.records = records;
    writeAtomic(join(this.folder, RECORDS_FILE), JSON.stringify(records));
    const known = new Set([RECORDS_FILE, ...records.stored.map(({ id }) => id)]);
    for (const name of listFolder(this.folder)) if (!known.has(name)) remove(join(this.folder, name));
  }
}

function isFor(build: Stored, { role, check }: Builder): boolean {
  return build.role === role && (!toolOf(build)?.perCheck || build.check === check);
}
