import { runBranch } from '../../../engine/kept-work.ts';
import { defaultBranchNames } from '../../../git/branches.ts';
import { gitLog, mergeBase } from '../../../git/commits.ts';
import { git } from '../../../git/git.ts';
import { mergeOnto } from '../../../git/merge-tree.ts';
import { listRefs } from '../../../git/refs.ts';
import type { Repository } from '../../../git/repository.ts';
import { diffTrees, treeOf } from '../../../git/trees.ts';
import { RoundfixError } from '../../../system/errors.ts';

export interface Branch {
  ref: string;
  /** As git shows it, such as `feat/x` or `origin/feat/x`. */
  name: string;
  /** Its name without the remote's. */
  head: string;
  remote?: string;
  commit: string;
}

export async function listBranches(repository: Repository): Promise<Branch[]> {
  const refs = await listRefs(repository, 'refs/heads/', 'refs/remotes/');
  return [...refs].flatMap(([ref, commit]) => {
    const [, kind, ...parts] = ref.split('/');
    const remote = kind === 'remotes' ? parts[0] : undefined;
    const head = parts.slice(remote ? 1 : 0).join('/');
    return head === 'HEAD' ? [] : { ref, name: parts.join('/'), head, remote, commit };
  });
}

/** Where delivered work is: the default branch as `origin` last showed it, or else the local one. */
export async function findTrunk(repository: Repository, branches: readonly Branch[]): Promise<Branch> {
  const heads = await defaultBranchNames(repository);
  const [trunk] = heads.flatMap((head) =>
    [`refs/remotes/origin/${head}`, `refs/heads/${head}`].flatMap(
      (ref) => branches.find((branch) => branch.ref === ref) ?? [],
    ),
  );
  if (trunk) return trunk;
  throw new RoundfixError('failed', 'the default branch is unknown', {
    hint: 'Tell git which it is with `git remote set-head origin --auto`.',
  });
}

/** The branches named for a Spec or one of its Runs, and those that hold commits of it which the trunk lacks. */
export async function branchesOfSpec(
  repository: Repository,
  branches: readonly Branch[],
  { slug, trunk, runIds }: { slug: string; trunk: Branch; runIds: readonly string[] },
): Promise<Branch[]> {
  const isNamed = ({ head }: Branch): boolean =>
    head.split('/').at(-1) === slug ||
    head.replace(/-[0-9a-f]{16}$/, '') === `roundfix/deliver-${slug}` ||
    runIds.some((id) => head.startsWith(runBranch(id)));
  const trailer = `--grep=^Roundfix-Spec: ${slug.replace(/[.[\]*^$\\]/g, '\\$&')}$`;
  const args = ['rev-list', '--basic-regexp', trailer, '--branches', '--remotes', '--not', trunk.ref];
  const commits = (await git(repository, args)).text.split('\n').filter(Boolean);
  const contains = commits.map((commit) => `--contains=${commit}`);
  const holding = commits.length > 0 ? await listRefs(repository, ...contains) : new Map();
  return branches.filter((branch) => branch.head !== trunk.head && (holding.has(branch.ref) || isNamed(branch)));
}

/**
 * The files whose content on `branch` the trunk never had. Ancestry proves nothing after a squash merge, so content
 * decides. Paths under `ignored` are left out.
 */
export async function undeliveredPaths(
  repository: Repository,
  branch: Branch,
  trunk: Branch,
  ignored: string | undefined,
): Promise<string[]> {
  const { objects } = repository;
  const base = await mergeBase(repository, trunk.commit, [branch.commit]);
  if (base === branch.commit) return [];
  const tree = await treeOf(objects, branch.commit);
  const merged = base ? (await mergeOnto(repository, base, tree, trunk.commit)).tree : tree;
  const paths: string[] = [];
  for (const { path } of await diffTrees(objects, trunk.commit, merged)) {
    if (ignored && path.startsWith(`${ignored}/`)) continue;
    const blob = await objects.find(`${tree}:${path}`);
    // Once one file is known to be missing, the rest need not be searched for.
    const search = blob && base && paths.length === 0;
    const args = ['--format=%H', '--no-patch', `--find-object=${blob?.id}`];
    if (!search || !(await gitLog(repository, [...args, `${base}..${trunk.commit}`, '--', path]))) paths.push(path);
  }
  return paths;
}
