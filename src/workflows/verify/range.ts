import { join } from 'node:path';
import { currentBranch, defaultBranchNames, isAncestor, isDefaultBranch } from '../../git/branches.ts';
import { type Commit, mergeBase, readCommit, resolveCommit } from '../../git/commits.ts';
import { git } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { RoundfixError } from '../../system/errors.ts';
import { readIfExists } from '../../system/files.ts';

/** The commits that `written` names, oldest first, and the range as git was given it. */
export async function readRange(
  repository: Repository,
  written = 'HEAD',
): Promise<{ range: string; commits: Commit[] }> {
  const range = /\.\.|\^[!-]/.test(written) ? written : await rangeFor(repository, written);
  const args = ['rev-list', '--reverse', '--topo-order', '--end-of-options', range, '--'];
  const listed = await git(repository, args, { expect: [0, 128] });
  if (listed.code !== 0) throw notFound(repository, range);
  const ids = listed.text.split('\n').filter(Boolean);
  const commits = await Promise.all(ids.map((id) => readCommit(repository.objects, id)));
  const boundary = shallowBoundary(repository);
  const cut = commits.find(({ id, parents }) => boundary.has(id) && parents.length > 0);
  if (!cut) return { range, commits };
  throw new RoundfixError(
    'preflight',
    `this shallow clone ends at ${cut.id.slice(0, 7)}, before the start of ${range}`,
    {
      hint: `It holds ${commits.length} of the range's commits, and needs all of them, their parent and the base branch. Run \`git fetch --unshallow\`, or \`git fetch --depth=<N+1>\` and \`roundfix verify HEAD~<N>\` for the last N.`,
    },
  );
}

/** Where `tip` left `base`, and `tip`, as commits. */
export async function readFork(
  repository: Repository,
  base: string,
  tip = 'HEAD',
): Promise<{ base: string; tip: string }> {
  const [from, to] = [await requireCommit(repository, base), await requireCommit(repository, tip)];
  const fork = await mergeBase(repository, to, [from]);
  if (fork) return { base: fork, tip: to };
  const hint =
    shallowBoundary(repository).size > 0
      ? 'Fetch the history back to where they part: `git fetch --unshallow`.'
      : 'Name the branch that this one began from.';
  throw new RoundfixError('preflight', `${tip} shares no history with ${base} in this clone`, { hint });
}

/** One name is the base if HEAD has gone on from it, and otherwise the branch to verify. */
async function rangeFor(repository: Repository, name: string): Promise<string> {
  const [commit, head] = [await requireCommit(repository, name), await requireCommit(repository, 'HEAD')];
  const isBase =
    commit !== head &&
    ((await isDefaultBranch(repository, name.replace(/^origin\//, ''))) ||
      (await isAncestor(repository, commit, head)));
  if (isBase) return `${name}..HEAD`;
  const branch = name === 'HEAD' ? await currentBranch(repository) : name;
  for (const trunk of await defaultBranchNames(repository)) {
    for (const base of trunk === branch ? [`origin/${trunk}`] : [`origin/${trunk}`, trunk]) {
      const tip = await resolveCommit(repository.objects, base);
      if (tip && !(await isAncestor(repository, commit, tip))) return `${base}..${name}`;
    }
  }
  // It is the default branch, or is merged into it, so all of its history is meant.
  return name;
}

async function requireCommit(repository: Repository, name: string): Promise<string> {
  const commit = await resolveCommit(repository.objects, name);
  if (commit) return commit;
  throw notFound(repository, name);
}

function notFound(repository: Repository, name: string): RoundfixError {
  const hint =
    shallowBoundary(repository).size > 0
      ? 'This clone is shallow. Fetch the base branch and the history since: `git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*"`.'
      : 'Name commits that this clone has, as in `roundfix verify main..HEAD`.';
  return new RoundfixError('preflight', `"${name}" names no commit in this clone`, { hint });
}

/** The commits whose parents a shallow clone lacks. */
function shallowBoundary({ commonDir }: Repository): Set<string> {
  return new Set(readIfExists(join(commonDir, 'shallow'))?.split('\n').filter(Boolean));
}
