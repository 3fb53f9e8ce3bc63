import { treeOf } from '../git/trees.ts';
import { folderInTree } from '../toolchains/folder.ts';
import { findCommandFor } from '../toolchains/infer-check.ts';
import { findLeftBehind } from '../workspace/ignored-files.ts';
import type { Workspaces } from '../workspace/workspace.ts';
import { type CheckSite, withScratchGate } from './scratch-gate.ts';

/** What turns a check green that is red in a workspace. With neither files nor a build, nothing that was tried does. */
export interface Remedy {
  /** Untracked files of the checkout that it needs. */
  files: string[];
  /** The command that makes `products` afresh, where copies of those would do, but would not follow a proposal. */
  build?: { command: string; products: string[] };
  /** What was too large to try. */
  untried: string[];
}

/** Each is a run of the whole check, so the search ends with a list that may be longer than it need be. */
const MOST_TRIALS = 10;
const LIKELY = /(^|\/)\.env|local|secret|config|settings|\.(pem|key)$/i;
const PRODUCT = /(^|\/)(dist|build|lib|out|es|esm|cjs|bin|\.next|\.svelte-kit|_*gen(erated)?_*|[^/]+\.tsbuildinfo)$/;

/** Tries `command` on `base` in a workspace that has the checkout's untracked files too. The checkout is only read. */
export async function findRemedy(
  site: CheckSite,
  base: string,
  command: string,
  testsFailed: boolean,
): Promise<Remedy> {
  const { repository, config, invocation } = site;
  const { paths, large: untried } = await findLeftBehind(repository, config, base);
  const tree = await treeOf(repository.objects, base);
  let trials = 0;
  const isGreen = (extra: readonly string[], line = command): Promise<boolean> => {
    trials++;
    const target = { subject: { item: 'trial', batch: trials, attempt: 0 }, base, tree };
    const trial = { ...site, extra };
    return withScratchGate(trial, (gate) => gate.passes(target, { commands: [line] }));
  };
  /** The fewest of `some` that are needed besides `given`. All of them together are known to do. */
  async function narrow(given: string[], some: string[]): Promise<string[]> {
    if (some.length <= 1 || trials >= MOST_TRIALS) return some;
    const [left, right] = [some.slice(0, some.length / 2), some.slice(some.length / 2)];
    for (const half of [left, right]) if (await isGreen([...given, ...half])) return narrow(given, half);
    const fromLeft = await narrow([...given, ...right], left);
    return [...fromLeft, ...(await narrow([...given, ...fromLeft], right))];
  }

  if (paths.length > 0)
    invocation.note('the check is red in a workspace; trying it in one that has your ignored files too');
  const likelyFirst = paths.toSorted((a, b) => Number(LIKELY.test(b)) - Number(LIKELY.test(a)));
  const needed = paths.length > 0 && (await isGreen(paths)) ? (await narrow([], likelyFirst)).sort() : [];
  const products = needed.filter((path) => PRODUCT.test(path));
  const files = needed.filter((path) => !products.includes(path));
  const mayLackBuild = products.length > 0 || (needed.length === 0 && !testsFailed);
  const top = mayLackBuild ? await folderInTree(repository.objects, base, repository.root) : undefined;
  const build = top && (await findCommandFor('build', top));
  const isBuilt = build && !command.includes(build) && (await isGreen(files, `${build} && ${command}`));
  if (paths.length > 0) await clear(site.workspaces, base);
  return isBuilt ? { files, build: { command: build, products }, untried } : { files: needed, untried };
}

/** Nobody named those files, so no copy of them stays behind. */
async function clear(workspaces: Workspaces, base: string): Promise<void> {
  const workspace = await workspaces.lease('check');
  await workspace.checkout({ base }).finally(() => workspace.release());
}
