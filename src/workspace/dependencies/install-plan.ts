import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ObjectStore } from '../../git/objects.ts';
import { digest } from '../../system/digest.ts';
import type { Ecosystem, Package } from '../../toolchains/toolchain.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';
import { fileFinder, folderAt, type TreeListing } from '../tree-listing.ts';

/** What one manifest or lockfile asks for. */
export interface Declaration {
  path: string;
  ecosystem: Ecosystem;
  digest: string;
  gathers: boolean;
}

export interface InstallStep {
  folder: string;
  command: string;
  /** Set where the tree asks for nothing new, and it is the user's own install that falls short: how it does. */
  shortfall?: string;
}

/** The user's checkout, and the paths of what they have installed in it. */
export interface Installed {
  root: string;
  installed: readonly string[];
}

const SAMPLES = /(^|\/)(_*fixtures?_*|testdata|templates?|node_modules|vendor)\//;
const ecosystemOf = (name: string): Ecosystem | undefined =>
  TOOLCHAINS.find(({ install }) => install?.manifests.test(name))?.install;
const findManifests = fileFinder((name) => ecosystemOf(name) !== undefined);
const readings = new Map<string, Declaration | undefined>();

export async function declarationsOf(objects: ObjectStore, tree: TreeListing): Promise<Declaration[]> {
  const manifests = findManifests(tree).filter(([path]) => !SAMPLES.test(path));
  const declarations = await Promise.all(
    manifests.map(async ([path, { id }]) => {
      const key = `${id} ${path}`;
      if (!readings.has(key))
        readings.set(key, await declare(path, (await objects.read(id))?.content.toString() ?? ''));
      return readings.get(key) ?? [];
    }),
  );
  return declarations.flat();
}

async function declare(path: string, text: string): Promise<Declaration | undefined> {
  const name = basename(path);
  const ecosystem = ecosystemOf(name);
  const declared = await ecosystem?.declared(name, text);
  if (!ecosystem || !declared) return undefined;
  return { path, ecosystem, digest: digest(`${path}\0${declared}`), gathers: ecosystem.gathers(name, declared) };
}

/** What to run so that what the user installed for `had` becomes what `tree` wants. */
export function planInstall(
  tree: TreeListing,
  wants: readonly Declaration[],
  had: readonly Declaration[],
  users: Installed,
): InstallStep[] {
  const [before, after] = [new Set(had.map((one) => one.digest)), new Set(wants.map((one) => one.digest))];
  const steps = new Map<string, InstallStep>();
  for (const declaration of [...wants, ...had]) {
    const { ecosystem } = declaration;
    const folder = homeOf(declaration, tree, wants);
    const home = packageAt(folder, tree, users);
    const changed = !before.has(declaration.digest) || !after.has(declaration.digest);
    const command =
      changed || (folder === '.' && ecosystem.staysBehind?.(home)) ? ecosystem.installer(home) : undefined;
    if (command) steps.set(`${folder}\0${command}`, { folder, command });
  }
  return [...steps.values()];
}

export function packageAt(folder: string, tree: TreeListing, { root, installed }: Installed): Package {
  return {
    has: (name) => folderAt(tree, folder)?.files.has(name) ?? false,
    installed: installed.filter((path) => dirname(path) === folder).map((path) => basename(path)),
    holds: (path) => existsSync(join(root, folder, path)),
  };
}

/** The folder in which a manifest is installed: its own, or the top of the monorepo that it is a part of. */
function homeOf({ path, ecosystem }: Declaration, tree: TreeListing, all: readonly Declaration[]): string {
  const own = dirname(path);
  if (ecosystem.lockfiles.some((name) => folderAt(tree, own)?.files.has(name))) return own;
  const tops = all.filter((other) => other.gathers && other.ecosystem === ecosystem).map(({ path }) => dirname(path));
  return tops.findLast((top) => top === '.' || own.startsWith(`${top}/`)) ?? own;
}
