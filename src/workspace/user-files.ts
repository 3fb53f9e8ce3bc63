import { copyFileSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { nulList } from '../git/checkout/files.ts';
import { splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { type Change, diffTrees, editTree } from '../git/trees.ts';
import { ifExists, listFolder } from '../system/files.ts';
import { byproductTest, LITTER } from './dependencies/installed.ts';
import { copyIndex, TrackedFiles } from './tracked-files.ts';
import { fileAt, findSubmodules, type TreeListing, treeListingOf } from './tree-listing.ts';

const NEVER_COPIED = /^(\.git|\.hg|\.svn|\.jj|\.roundfix)(\/|$)/;
const LOG_NAME = /(^|[/.])(log|(std)?(out|err)|output|txt|jsonl?)$/;

/** Reads the user's folder as it stands into `store`, and writes nothing in the folder or in its repository. */
export class UserFiles {
  private readonly files: TrackedFiles;
  private readonly index: string;

  constructor(private readonly store: Repository) {
    this.index = join(store.gitDir, 'standing-index');
    this.files = new TrackedFiles(store, store.root, this.index);
  }

  /** Starts from the user's index, so that only the files which they have changed are read. */
  async adoptIndex({ gitDir }: Repository): Promise<void> {
    rmSync(this.index, { force: true });
    if (!existsSync(join(gitDir, 'index'))) return;
    copyIndex(join(gitDir, 'index'), this.index);
    for (const name of listFolder(gitDir).filter((entry) => entry.startsWith('sharedindex.'))) {
      copyFileSync(join(gitDir, name), join(this.store.gitDir, name));
    }
    // Files that git was told not to look at are a part of the tree all the same.
    const listed = splitNul((await this.files.git(['ls-files', '-z', '-v'])).bytes.toString('latin1'));
    const hidden = listed.filter((line) => /^[a-zS]/.test(line)).map((line) => line.slice(2));
    for (const flag of hidden.length > 0 ? ['--no-assume-unchanged', '--no-skip-worktree'] : []) {
      await this.files.git(['update-index', flag, '-z', '--stdin'], { input: nulList(hidden) });
    }
  }

  /** The tracked and untracked files. Submodules are left out, to be copied as they stand with the ignored files. */
  async read(committed: TreeListing | undefined): Promise<TreeListing> {
    const { objects, root } = this.store;
    const isByproduct = byproductTest(root, committed);
    const tree = await this.files.store((path) => NEVER_COPIED.test(path) || isByproduct(path));
    const submodules = findSubmodules(await treeListingOf(objects, tree));
    return treeListingOf(
      objects,
      await editTree(objects, tree, new Map(submodules.map(([path]) => [path, undefined]))),
    );
  }

  /** The paths that differ from `earlier`. An untracked log is left out: our own output may be going there. */
  async changedSince(earlier: TreeListing, committed: TreeListing | undefined): Promise<string[]> {
    const changes = await diffTrees(this.store.objects, earlier.id, (await this.read(earlier)).id);
    const isLog = ({ path, before }: Change): boolean =>
      before !== undefined && LOG_NAME.test(path) && !(committed && fileAt(committed, path));
    return changes.filter((change) => !isLog(change)).map(({ path }) => path);
  }
}

/** Everything under `root` that `tree` does not hold. A folder of which it holds nothing is one entry. */
export function pathsBeside(root: string, tree: TreeListing, prefix = ''): string[] {
  return (ifExists(() => readdirSync(join(root, prefix))) ?? []).flatMap((name) => {
    const [path, folder] = [prefix + name, tree.folders.get(name)];
    if (tree.files.has(name) || name === '.git' || NEVER_COPIED.test(path)) return [];
    return folder ? pathsBeside(root, folder, `${path}/`) : LITTER.test(path) ? [] : [path];
  });
}
