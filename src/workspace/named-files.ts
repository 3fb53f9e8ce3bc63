import { existsSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { git, splitNul } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import { readTextFile } from '../system/decode-text.ts';
import { readableEntries } from '../system/readable.ts';
import { ancestorsOf } from '../system/tree-paths.ts';
import { isDependency, listUntracked, pathsIn } from './dependencies/installed.ts';

/** Other tools that make worktrees read it too. It is written like a `.gitignore`. */
const INCLUDE_FILE = '.worktreeinclude';

export const plainPath = (path: string): string => normalize(path).replace(/\/$/, '');

/** A name such as `app/[id]/.env` is taken as it is, where it exists. */
export const isPattern = (root: string, entry: string): boolean =>
  /^!|[*?[{]/.test(entry) && !existsSync(join(root, entry));

/** The untracked files and folders that `worktree.copy` and `.worktreeinclude` name. */
export async function findNamedFiles(repository: Repository, copy: readonly string[] = []): Promise<string[]> {
  const patterns = copy.filter((entry) => isPattern(repository.root, entry));
  const [matched, included] = await Promise.all([expand(repository, patterns), findIncluded(repository)]);
  const all = new Set([...copy.filter((entry) => !patterns.includes(entry)).map(plainPath), ...matched, ...included]);
  return [...all].filter((path) => !ancestorsOf(path).some((folder) => all.has(folder)));
}

async function expand(repository: Repository, entries: readonly string[]): Promise<string[]> {
  const patterns = entries.filter((entry) => !entry.startsWith('!')).map(plainPath);
  if (patterns.length === 0) return [];
  const { root } = repository;
  const { default: picomatch } = await import('picomatch');
  const ignore = entries.flatMap((entry) => (entry.startsWith('!') ? plainPath(entry.slice(1)) : []));
  const matches = picomatch(patterns, { dot: true, ignore });
  const depthOf = (path: string): number => (path.includes('**') ? Infinity : path.split('/').length);
  const deepest = Math.max(...patterns.map(depthOf));
  function search(path: string, isFolder: boolean): string[] {
    if (matches(path)) return [path];
    if (!isFolder || depthOf(path) >= deepest || holdsOthersFiles(root, path)) return [];
    const inside = readableEntries(join(root, path));
    return inside.flatMap((entry) => search(`${path}/${entry.name}`, entry.isDirectory()));
  }
  return (await listUntracked(repository)).flatMap((path) => search(path, true));
}

/** Dependencies are copied anyway, and a worktree inside the checkout has an `.env` of its own. */
function holdsOthersFiles(root: string, folder: string): boolean {
  return folder === '.roundfix' || isDependency(root, folder) || existsSync(join(root, folder, '.git'));
}

/** As in those tools, a file must be both listed and ignored. */
async function findIncluded(repository: Repository): Promise<string[]> {
  const { root } = repository;
  const lines = readTextFile(join(root, INCLUDE_FILE), INCLUDE_FILE)?.text.split(/\r?\n/) ?? [];
  const rules = lines.filter((line) => /^[^#]/.test(line.trim())).map((line) => `--exclude=${line.trimEnd()}`);
  if (rules.length === 0) return [];
  const { text } = await git(repository, ['ls-files', '-z', '--others', '--ignored', ...rules]);
  const listed = pathsIn(text).filter(
    (path) => ![...ancestorsOf(path), path].some((folder) => /^\.roundfix$|(^|\/)node_modules$/.test(folder)),
  );
  const own = listed.filter((path) => !existsSync(join(root, path, '.git')));
  if (own.length === 0) return [];
  const input = own.join('\0');
  return splitNul((await git(repository, ['check-ignore', '-z', '--stdin'], { input, expect: [0, 1] })).text);
}
