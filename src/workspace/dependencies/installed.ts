import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type GitPlace, git, splitNul } from '../../git/git.ts';
import { ancestorsOf } from '../../system/tree-paths.ts';
import { TOOLCHAINS } from '../../toolchains/toolchains.ts';
import { folderAt, type TreeListing } from '../tree-listing.ts';

const ALWAYS = /(^|\/)(node_modules|bower_components|__pypackages__|[^/]+\.egg-info|\.husky\/_)$/;
const YARN = /(^|\/)(\.pnp\.[\w.]+|\.yarn(\/(cache|unplugged|install-state\.gz))?)$/;
/** Names that hold dependencies only beside one of these manifests. */
const BESIDE: ReadonlyMap<string, readonly string[]> = new Map([
  ['vendor', ['composer.json', 'Gemfile']],
  ['.bundle', ['Gemfile']],
  ['deps', ['mix.exs']],
  ['Pods', ['Podfile']],
  ['.dart_tool', ['pubspec.yaml']],
]);
/** What running tests leaves about. It is no dependency, and no part of anyone's work either. */
export const LITTER = /(^|\/)(__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache)$/;

/** Whether an untracked `path` under `root` is something that a package manager installed. */
export function isDependency(root: string, path: string): boolean {
  if (ALWAYS.test(path) || YARN.test(path) || existsSync(join(root, path, 'pyvenv.cfg'))) return true;
  return BESIDE.get(basename(path))?.some((name) => existsSync(join(root, dirname(path), name))) ?? false;
}

/** Everything untracked, ignored or not. A folder that is wholly untracked is one entry. */
export const UNTRACKED = ['ls-files', '-z', '--others', '--directory'];

export const pathsIn = (listing: string): string[] => splitNul(listing).map((path) => path.replace(/\/$/, ''));

export async function listUntracked(checkout: GitPlace): Promise<string[]> {
  return pathsIn((await git(checkout, UNTRACKED)).text);
}

/** The dependencies that are installed in a checkout, at any depth. */
export async function findInstalled(checkout: GitPlace, untracked: readonly string[]): Promise<string[]> {
  const installed = untracked.filter((path) => isDependency(checkout.cwd, path));
  const input = untracked.filter((path) => isInstalledIfIgnored(path) && !installed.includes(path)).join('\0');
  if (input === '') return installed;
  const ignored = await git(checkout, ['check-ignore', '-z', '--stdin'], { input, expect: [0, 1] });
  return [...installed, ...splitNul(ignored.text)];
}

/** Any other language's vendor folder, and a library's lockfile, without which a tool would choose its versions anew. */
function isInstalledIfIgnored(path: string): boolean {
  return /(^|\/)vendor(\/bundle)?$/.test(path) || TOOLCHAINS.some(({ lockfiles }) => lockfiles?.test(basename(path)));
}

/** Tells the new files that are installed or generated, for projects whose `.gitignore` does not say so yet. */
export function byproductTest(root: string, tracked: TreeListing | undefined): (path: string) => boolean {
  const answers = new Map<string, boolean>();
  function isByproduct(folder: string): boolean {
    const answer =
      answers.get(folder) ??
      (!(tracked && folderAt(tracked, folder)) &&
        (LITTER.test(folder) || isRustTarget(root, folder) || (!YARN.test(folder) && isDependency(root, folder))));
    answers.set(folder, answer);
    return answer;
  }
  return (path) => ancestorsOf(path).some(isByproduct) || basename(path) === 'node_modules';
}

function isRustTarget(root: string, folder: string): boolean {
  const marks = ['../Cargo.toml', '.rustc_info.json', 'CACHEDIR.TAG'];
  return basename(folder) === 'target' && marks.some((mark) => existsSync(join(root, folder, mark)));
}
