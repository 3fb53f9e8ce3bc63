import { randomBytes } from 'node:crypto';
import { isAncestor, worktreeOf } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import { fastForward } from '../../git/fast-forward.ts';
import { fetchBranch, remoteBranches } from '../../git/fetch.ts';
import { deleteRefs, listRefs, toRefComponent, updateRefs } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { findPullRequest } from '../../github/pull-requests.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Delivery } from './step.ts';

const prefixOf = (slug: string): string => `roundfix/deliver-${toRefComponent(slug)}-`;
const isBranchOf = (slug: string, branch: string): boolean =>
  branch.startsWith(prefixOf(slug)) && /^[0-9a-f]{16}$/.test(branch.slice(prefixOf(slug).length));

/** The local branch on which an earlier queue left commits that `base` lacks. */
export async function branchWithWork(repository: Repository, slug: string, base: string): Promise<string | undefined> {
  const branches: string[] = [];
  for (const [branch, head] of await localBranches(repository, slug))
    if (!(await isAncestor(repository, head, base))) branches.push(branch);
  if (branches.length < 2) return branches[0];
  throw new RoundfixError('preflight', `Spec "${slug}" has work on more than one item branch: ${branches.join(', ')}`, {
    hint: 'Delete those that you do not want with `git branch -D <branch>`.',
  });
}

/** The item's branch: the one with work here, else that of an open pull request from elsewhere, else one at `base`. */
export async function openItemBranch(delivery: Delivery, slug: string, base: string): Promise<string> {
  const { project, api, queue, invocation } = delivery;
  const { repository } = project;
  const local = await branchWithWork(repository, slug, base);
  if (local) return local;

  for (const branch of await remoteBranches(repository, queue.remote, prefixOf(slug), invocation.signal)) {
    if (!isBranchOf(slug, branch) || (await findPullRequest(api, branch))?.state !== 'OPEN') continue;
    const tip = await fetchBranch(repository, { remote: queue.remote, branch }, invocation.signal);
    if (tip) return create(repository, branch, tip);
  }
  for (const [branch] of await localBranches(repository, slug))
    if ((await fastForward(repository, branch, base)).kind === 'done') return branch;
  return create(repository, prefixOf(slug) + randomBytes(8).toString('hex'), base);
}

export async function headOf({ objects }: Repository, branch: string): Promise<string> {
  const head = await resolveCommit(objects, `refs/heads/${branch}`);
  if (head) return head;
  throw new RoundfixError('failed', `the item branch ${branch} is gone`, {
    hint: 'Begin again with `roundfix deliver start`',
  });
}

export async function advanceItemBranch(repository: Repository, branch: string, commit: string): Promise<void> {
  const moved = await fastForward(repository, branch, commit);
  if (moved.kind === 'refused')
    throw new RoundfixError('failed', moved.message, { hint: `Switch away from ${branch}` });
}

/** A branch that has gained commits since `merged`, or that someone has checked out, is left. */
export async function removeItemBranch(repository: Repository, branch: string, merged: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const isSpent = (await resolveCommit(repository.objects, ref)) === merged && !(await worktreeOf(repository, branch));
  if (isSpent) await deleteRefs(repository, [ref]);
}

/** Each with its head. */
async function localBranches(repository: Repository, slug: string): Promise<[string, string][]> {
  const refs = [...(await listRefs(repository, 'refs/heads/roundfix/'))];
  const branches = refs.map(([ref, head]): [string, string] => [ref.slice('refs/heads/'.length), head]);
  return branches.filter(([branch]) => isBranchOf(slug, branch));
}

async function create(repository: Repository, branch: string, commit: string): Promise<string> {
  await updateRefs(repository, new Map([[`refs/heads/${branch}`, commit]]));
  return branch;
}
