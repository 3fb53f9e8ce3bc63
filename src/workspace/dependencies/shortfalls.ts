import { basename, dirname, join } from 'node:path';
import type { ObjectStore } from '../../git/objects.ts';
import { readFileAt } from '../../git/trees.ts';
import { listFolder, readIfExists } from '../../system/files.ts';
import type { Ecosystem } from '../../toolchains/toolchain.ts';
import type { TreeListing } from '../tree-listing.ts';
import { type Declaration, type Installed, type InstallStep, packageAt } from './install-plan.ts';

/** The user's checkout, the tree that it holds, and what they have installed in it. */
export interface Standing extends Installed {
  objects: ObjectStore;
  tree: TreeListing;
  declarations: readonly Declaration[];
}

/** People leave these uninstalled on purpose. */
const ASIDE = /(^|\/)(docs?|website|site|examples?|demos?|samples?|playgrounds?|bench\w*|tests?|e2e|\.[^/]+)(\/|$)/;

/** The installs that the user has yet to make: after a pull that changed a lockfile, or in a fresh clone. */
export async function findShortfalls(standing: Standing): Promise<InstallStep[]> {
  const steps: InstallStep[] = [];
  for (const ecosystem of new Set(standing.declarations.map((one) => one.ecosystem))) {
    const paths = standing.declarations.filter((one) => one.ecosystem === ecosystem).map(({ path }) => path);
    const stale = await Promise.all([...new Set(paths.map(dirname))].map((one) => outdated(standing, ecosystem, one)));
    steps.push(...stale.flat(), ...neverInstalled(standing, ecosystem, paths));
  }
  return steps;
}

async function outdated(standing: Standing, ecosystem: Ecosystem, folder: string): Promise<InstallStep[]> {
  const { objects, root, tree } = standing;
  const home = packageAt(folder, tree, standing);
  if (!ecosystem.isInstalled(home)) return [];
  const drift = await ecosystem.findDrift?.({
    ...home,
    committed: async (name) => (await readFileAt(objects, tree.id, join(folder, name)))?.toString() ?? '',
    read: (path) => readIfExists(join(root, folder, path)) ?? '',
    list: (path) => listFolder(join(root, folder, path)),
  });
  const command = drift && ecosystem.installer(home);
  const place = folder === '.' ? 'your checkout' : folder;
  return command ? [{ folder, command, shortfall: `the install in ${place} is out of date: ${drift}` }] : [];
}

/** The top, where it has a lockfile. A project made of parts, such as `web/` and `api/`, has one in each. */
function neverInstalled(standing: Standing, ecosystem: Ecosystem, paths: string[]): InstallStep[] {
  const { tree } = standing;
  const isInstalled = (path: string): boolean => ecosystem.isInstalled(packageAt(dirname(path), tree, standing));
  const lockfiles = paths.filter((path) => ecosystem.lockfiles.includes(basename(path)) && !ASIDE.test(path));
  const top = lockfiles.filter((path) => dirname(path) === '.');
  const wanted = top.length > 0 ? top : paths.some(isInstalled) ? [] : lockfiles;
  const missing = wanted.filter((path) => !isInstalled(path));
  return [...new Set(missing.map(dirname))].flatMap((folder) => {
    const command = ecosystem.installer(packageAt(folder, tree, standing));
    const names = missing.filter((path) => dirname(path) === folder).join(' or ');
    return command ? { folder, command, shortfall: `nothing of ${names} is installed in your checkout` } : [];
  });
}
