import { randomBytes } from 'node:crypto';
import { worktreeOf } from '../../git/branches.ts';
import { resolveCommit } from '../../git/commits.ts';
import { fetchBranch, remoteBranches } from '../../git/fetch.ts';
import { deleteRefs, listRefs, toRefComponent, updateRefs } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { findPullRequest } from '../../github/pull-requests.ts';
import { RoundfixError } from '../../system/errors.ts';
import type { Delivery } from './step.ts';

const prefixOf = (slug: string): string => `roundfix/deliver-${toRefComponent(slug)}-`;
const isBranchOf = (slug: string, branch: string): boolean =>
  branch.startsWith(prefixOf(slug)) && /^[0-9a-f]{16}$/.test(branch.slice(prefixOf(slug).length));

/** The local branch that an earlier queue left for this Spec. */
export async function findItemBranch(repository: Repository, slug: string): Promise<string | undefined> {
  const refs = [...(await listRefs(repository, 'refs/heads/roundfix/')).keys()];
  const branches = refs.map((ref) => ref.slice('refs/heads/'.length)).filter((branch) => isBranchOf(slug, branch));
  if (branches.length < 2) return branches[0];
  throw new RoundfixError('preflight', `Spec "${slug}" has more than one item branch: ${branches.join(', ')}`, {
    hint: 'Delete those that you do not want with `git branch -D <branch>`.',
  });
}

/** The item's branch: the one that is here, else that of an open pull request from another machine, else a new one. */
export async function openItemBranch(delivery: Delivery, slug: string, base: string): Promise<string> {
  const { project, api, queue, invocation } = delivery;
  const { repository } = project;
  const local = await findItemBranch(repository, slug);
  if (local) return local;

  for (const branch of await remoteBranches(repository, queue.remote, prefixOf(slug), invocation.signal)) {
    if (!isBranchOf(slug, branch) || (await findPullRequest(api, branch))?.state !== 'OPEN') continue;
    const tip = await fetchBranch(repository, { remote: queue.remote, branch }, invocation.signal);
    if (tip) return create(repository, branch, tip);
  }
  return create(repository, prefixOf(slug) + randomBytes(8).toString('hex'), base);
}

export async function headOf({ objects }: Repository, branch: string): Promise<string> {
  const head = await resolveCommit(objects, `refs/heads/${branch}`);
  if (head) return head;
  throw new RoundfixError('failed', `the item branch ${branch} is gone`, {
    hint: 'Begin again with `roundfix deliver start`',
  });
}

/** A branch that has gained commits since `merged`, or that someone has checked out, is left. */
export async function removeItemBranch(repository: Repository, branch: string, merged: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  const isSpent = (await resolveCommit(repository.objects, ref)) === merged && !(await worktreeOf(repository, branch));
  if (isSpent) await deleteRefs(repository, [ref]);
}

async function create(repository: Repository, branch: string, commit: string): Promise<string> {
  await updateRefs(repository, new Map([[`refs/heads/${branch}`, commit]]));
  return branch;
}
