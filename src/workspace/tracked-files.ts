import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { at, nulList } from '../git/checkout/files.ts';
import { type GitOptions, type GitResult, git, splitNul } from '../git/git.ts';
import { editIndex } from '../git/index-file.ts';
import { findRepository, type Repository } from '../git/repository.ts';
import { diffRawTrees, editTree, fromRaw, MODE } from '../git/trees.ts';
import { digest } from '../system/digest.ts';
import { ifExists } from '../system/files.ts';
import { makeSmallChanges } from './small-changes.ts';
import { noteHeldTree } from './stale-files.ts';
import { writeSubmoduleGit } from './submodules.ts';
import { sweep } from './sweep.ts';
import { fileAt, findSubmodules, type TreeListing, treeListingOf } from './tree-listing.ts';

// The user's shortcuts trust a watcher, a cone or half a stat, none of which says anything of this folder.
const PLAIN_INDEX = {
  'core.sparseCheckout': 'false',
  'core.fsmonitor': 'false',
  'core.splitIndex': 'false',
  'core.untrackedCache': 'false',
  'core.ignoreStat': 'false',
  'core.trustctime': 'true',
  'core.checkStat': 'default',
  'core.safecrlf': 'false',
  'core.hooksPath': '/dev/null',
  'index.sparse': 'false',
  'index.version': '2',
  'submodule.recurse': 'false',
  'checkout.workers': '0',
};

// Git streams what it takes for big files into one pack, which is far quicker than writing a loose object for each.
const MANY_FILES = 1000;
const INTO_ONE_PACK = { 'core.bigFileThreshold': '1', 'pack.compression': '1' };

interface Restoration {
  kept: readonly string[];
  /** Files that are written again, whatever time an agent left on them. */
  renewed?: Iterable<string>;
  /** Git would convert none of the tree's files. */
  isVerbatim?: boolean;
}

/**
 * Moves files between a folder and a repository's objects, through an index that lies outside the folder.
 * So nothing that is done to the folder's own `.git` changes what is checked out, or what a snapshot holds.
 */
export class TrackedFiles {
  private readonly submodules = new Map<string, TrackedFiles | undefined>();

  constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    private readonly index: string,
  ) {}

  get hasIndex(): boolean {
    return existsSync(this.index);
  }

  /** Leaves the tree's files and whatever is at the `kept` paths, and nothing else. */
  async restore(tree: TreeListing, { kept, renewed = [], isVerbatim }: Restoration): Promise<void> {
    const submodules = await this.availableSubmodules(tree);
    sweep(this.folder, tree, [...kept, ...submodules.map(({ path }) => path)]);
    for (const path of renewed) {
      if (fileAt(tree, path)?.mode.startsWith('100')) rmSync(join(this.folder, path), { force: true });
    }
    const { repository, folder, index } = this;
    const place = { objects: repository.objects, folder, index, git: this.git.bind(this) };
    if (!(isVerbatim && (await makeSmallChanges(place, tree)))) await this.readTree(tree);
    for (const { path, commit, files, listing } of submodules) {
      const inside = kept.flatMap((other) => (other.startsWith(`${path}/`) ? other.slice(path.length + 1) : []));
      await files.restore(listing, { kept: ['.git', ...inside] });
      const gitDir = await writeSubmoduleGit(files.folder, files.repository, commit);
      await files.exportIndex(join(gitDir, 'index'), listing.id, listing.id);
    }
  }

  /** Writes an index of `committed` to `path`, with the stat data of `restored` that spares git from reading files. */
  async exportIndex(path: string, restored: string, committed: string): Promise<void> {
    const { objects } = this.repository;
    if (restored === committed) return copyIndex(this.index, path);
    const changes = await diffRawTrees(objects, restored, committed);
    const edited = editIndex(readFileSync(this.index), changes, objects.algorithm);
    copyIndex(this.index, path, edited);
    if (!edited) await this.git(['read-tree', '--reset', committed], { env: { GIT_INDEX_FILE: path } });
  }

  /** Stores the files as they are. New ones that are ignored, or that `leaveOut` names, are no part of it. */
  async store(leaveOut: (path: string) => boolean): Promise<string> {
    const listed = await this.git(['ls-files', '-z', '-t', '--modified', '--others', '--exclude-standard']);
    // As Latin-1, a name that is not UTF-8 goes back to git byte for byte.
    const paths = splitNul(listed.bytes.toString('latin1'))
      .filter((line) => !(line.startsWith('?') && leaveOut(fromRaw(line.slice(2)))))
      .sort((a, b) => Number(a.startsWith('?')) - Number(b.startsWith('?')))
      .map((line) => line.slice(2));
    await this.stage(paths.filter((path) => !path.endsWith('/')));
    const { text: tree } = await this.git(['write-tree']).catch(async () => {
      await this.storePrunedAgain();
      return this.git(['write-tree']);
    });
    this.noteHeld(tree);
    // Git adds no nested repository that has no commit, or that replaced a file. Any id will do to show that it is there.
    const listing = await treeListingOf(this.repository.objects, tree);
    const nested = paths
      .map((path) => fromRaw(path).replace(/\/$/, ''))
      .filter((path) => !fileAt(listing, path) && existsSync(join(this.folder, path, '.git')));
    const gitlink = { mode: MODE.gitlink, id: '1'.repeat(tree.length) };
    return editTree(this.repository.objects, tree, new Map(nested.map((path) => [path, gitlink])));
  }

  git(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    const env = { GIT_DIR: this.repository.gitDir, GIT_WORK_TREE: this.folder, GIT_INDEX_FILE: this.index };
    const place = { cwd: this.folder, env: { ...this.repository.env, ...env } };
    return git(place, args, { ...options, config: { ...PLAIN_INDEX, ...options.config } });
  }

  private async readTree({ id }: TreeListing): Promise<void> {
    const args = ['read-tree', '--reset', '-u', id];
    if ((await this.git(args, { expect: [0, 128] })).code !== 0) {
      // A damaged index is only a cache. Any other cause fails again, and is reported.
      rmSync(this.index, { force: true });
      await this.git(args);
    }
    this.noteHeld(id);
  }

  private noteHeld(tree: string): void {
    ifExists(() => noteHeldTree(readFileSync(this.index), tree));
  }

  /** What git cannot store, such as a pipe or an unreadable file, counts as absent: the rest must not be lost to it. */
  private async stage(paths: readonly string[]): Promise<void> {
    const config = paths.length > MANY_FILES ? INTO_ONE_PACK : {};
    const update = async (flags: string[], some: readonly string[]): Promise<void> => {
      if (some.length > 0)
        await this.git(['update-index', ...flags, '-z', '--stdin'], { input: nulList(some), config });
    };
    const add = (some: readonly string[]): Promise<void> => update(['--add', '--remove', '--replace'], some);
    await add(paths).catch(async (error: unknown) => {
      const odd = paths.filter((path) => !isStorable(at(this.folder, path)));
      if (odd.length === 0) throw error;
      await update(['--force-remove'], odd);
      await add(paths.filter((path) => !odd.includes(path)));
    });
  }

  /** `git gc --prune=now` knows nothing of this index, and takes the blobs that it alone refers to. */
  private async storePrunedAgain(): Promise<void> {
    const rows = splitNul((await this.git(['ls-files', '-z', '--stage'])).bytes.toString('latin1'));
    const files = rows.filter((row) => !row.startsWith(MODE.gitlink));
    const input = files.map((row) => `${row.split(' ')[1]}\n`).join('');
    const answers = (await this.git(['cat-file', '--batch-check'], { input })).text.split('\n');
    const pruned = files.filter((_, index) => answers[index]?.endsWith(' missing'));
    // Entered anew, they have no stat data, so git reads their files.
    await this.git(['update-index', '-z', '--index-info'], { input: nulList(pruned) });
    await this.stage(pruned.map((row) => row.slice(row.indexOf('\t') + 1)));
  }

  /** Those that the user has initialised, and whose commit they have fetched. */
  private async availableSubmodules(
    tree: TreeListing,
  ): Promise<{ path: string; commit: string; files: TrackedFiles; listing: TreeListing }[]> {
    const available = [];
    for (const [path, { id }] of findSubmodules(tree)) {
      if (!this.submodules.has(path)) this.submodules.set(path, await this.openSubmodule(path));
      const files = this.submodules.get(path);
      const found = await files?.repository.objects.find(`${id}^{tree}`);
      if (files && found)
        available.push({ path, commit: id, files, listing: await treeListingOf(files.repository.objects, found.id) });
    }
    return available;
  }

  private async openSubmodule(path: string): Promise<TrackedFiles | undefined> {
    const root = join(this.repository.root, path);
    const repository = existsSync(join(root, '.git')) ? await findRepository(root, this.repository.env) : undefined;
    return repository && new TrackedFiles(repository, join(this.folder, path), `${this.index}-${digest(path, 8)}`);
  }
}

function isStorable(path: Buffer): boolean {
  try {
    const stats = lstatSync(path);
    if (stats.isFile()) accessSync(path, constants.R_OK);
    return stats.isFile() || stats.isSymbolicLink() || stats.isDirectory();
  } catch {
    return false;
  }
}

/** Git distrusts entries that are as new as the index itself, so a copy must be no newer than its original. */
export function copyIndex(from: string, to: string, edited?: Buffer): void {
  writeFileSync(to, edited ?? readFileSync(from), { flag: 'wx' });
  const { atime, mtimeMs } = statSync(from);
  utimesSync(to, atime, Math.floor(mtimeMs / 1000));
}
