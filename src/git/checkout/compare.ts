import type { Stats } from 'node:fs';
import { ancestorsOf } from '../../system/tree-paths.ts';
import { type GitPlace, git, splitNul } from '../git.ts';
import type { Change, TreeEntry } from '../trees.ts';
import { filesUnder, lookAt, nulList } from './files.ts';

/** A change, and what is at its raw path in the folder. */
export interface Compared extends Change {
  /** The file or link that is there, and the entry that a commit would store for it. */
  found?: Stats;
  now?: TreeEntry;
}

interface IndexEntry extends TreeEntry {
  /** As `git ls-files -v` gives it: `H` for a plain entry, `S` for one that is left out of the checkout. */
  tag: string;
}

/** For an index that holds only the paths of one write. */
export const SMALL_INDEX = {
  'core.splitIndex': 'false',
  'core.sparseCheckout': 'false',
  'core.fsmonitor': 'false',
  'core.ignoreStat': 'false',
  'core.safecrlf': 'false',
  'core.hooksPath': '/dev/null',
};

export const isSameEntry = (a?: TreeEntry, b?: TreeEntry): boolean => a?.id === b?.id && a?.mode === b?.mode;

/**
 * Git reads the files, so that line-end conversion and filters count as they do in a commit. `place` is the top of the
 * folder, with an empty index, which is left holding those files. `store` also writes their blobs.
 */
export async function compareFiles(place: GitPlace, changes: readonly Change[], store = false): Promise<Compared[]> {
  const looked = changes.map((change) => {
    const stats = lookAt(place.cwd, change.path);
    return { ...change, found: stats?.isDirectory() ? undefined : stats };
  });
  // Where case does not count, a file that is renamed from `a` to `A` is found under both names.
  const leaving = new Map(looked.filter(({ after }) => !after).map(({ path, found }) => [path.toLowerCase(), found]));
  for (const one of looked) {
    if (!one.before && one.after && leaving.get(one.path.toLowerCase())?.ino === one.found?.ino) one.found = undefined;
  }
  const present = looked.filter(({ found }) => found);
  if (present.length === 0) return looked;

  const feed = (args: string[], rows: string[]): Promise<unknown> =>
    git(place, ['update-index', '-z', ...args], { config: SMALL_INDEX, input: nulList(rows) });
  // The expected entries supply the modes on a file system that has none.
  const expected = present.flatMap(({ path, before, after }) => {
    const entry = before ?? after;
    return entry ? `${entry.mode} ${entry.id}\t${path}` : [];
  });
  await feed(['--index-info'], expected);
  await feed(
    ['--add', '--replace', ...(store ? [] : ['--info-only']), '--stdin'],
    present.map(({ path }) => path),
  );
  const index = await readIndex(place);
  return looked.map((one) => ({ ...one, now: index.get(one.path) }));
}

export async function readIndex(place: GitPlace): Promise<Map<string, IndexEntry>> {
  const { bytes } = await git(place, ['ls-files', '-z', '-v', '--stage']);
  return new Map(
    splitNul(bytes.toString('latin1')).map((row) => {
      const [tag = '', mode = '', id = ''] = row.split(' ', 3);
      return [row.slice(row.indexOf('\t') + 1), { tag, mode, id }];
    }),
  );
}

/** The files that stand where a new file needs a folder, or that fill a folder where it needs to be. */
export function obstaclesTo(root: string, changes: readonly Compared[]): string[] {
  const leaving = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const obstacles = changes.flatMap(({ path, after, found }) => {
    if (!after || found) return [];
    if (lookAt(root, path)?.isDirectory()) return filesUnder(root, path);
    return ancestorsOf(path).filter((folder) => lookAt(root, folder)?.isDirectory() === false);
  });
  return [...new Set(obstacles)].filter((path) => !leaving.has(path));
}
