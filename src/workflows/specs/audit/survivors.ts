import { existsSync } from 'node:fs';
import { runBranch } from '../../../engine/kept-work.ts';
import { currentBranch, type LinkedWorktree, linkedWorktrees } from '../../../git/branches.ts';
import { git } from '../../../git/git.ts';
import type { Repository } from '../../../git/repository.ts';
import { connectGitHub } from '../../../github/connect.ts';
import { findPullRequest } from '../../../github/pull-requests.ts';
import type { RunSummary } from '../../../journal/run-summary.ts';
import { RoundfixError } from '../../../system/errors.ts';
import type { Invocation } from '../../../system/invocation.ts';
import { shellQuote, someOf } from '../../../system/text.ts';
import { type Branch, undeliveredPaths } from './branches.ts';

export interface Survivor {
  name: string;
  type: 'branch' | 'worktree' | 'ref';
  /** Only `residue` is proven to hold nothing that the default branch lacks. */
  kind: 'pull-request' | 'pending' | 'residue' | 'preserved';
  evidence: string;
  /** The command that removes residue. The audit never runs it. */
  reclaim?: string;
}

interface AuditContext {
  repository: Repository;
  invocation: Invocation;
  trunk: Branch;
  liveRuns: readonly RunSummary[];
  /** The Spec's active folder, where the trunk has it in the archive. */
  retired: string | undefined;
}

type Classification = Pick<Survivor, 'kind' | 'evidence'>;

export async function classifySurvivors(context: AuditContext, branches: readonly Branch[]): Promise<Survivor[]> {
  const { repository, trunk } = context;
  const worktrees = await linkedWorktrees(repository);
  const current = await currentBranch({ ...repository, cwd: repository.mainRoot });
  const survivors: Survivor[] = [];
  for (const branch of branches) {
    const worktree = worktrees.find(({ ref }) => ref === branch.ref);
    const found = await classify(context, branch, worktree);
    const removal = worktree && `git worktree remove ${shellQuote(worktree.path)}`;
    // A branch that is checked out cannot be deleted.
    const leave = removal ?? (branch.head === current ? `git switch ${shellQuote(trunk.head)}` : undefined);
    const deletion = branch.remote
      ? `git push ${shellQuote(branch.remote)} --delete ${shellQuote(branch.head)}`
      : `${leave ? `${leave} && ` : ''}git branch -D ${shellQuote(branch.head)}`;
    const residue = found.kind === 'residue';
    if (worktree)
      survivors.push({ name: worktree.path, type: 'worktree', ...found, reclaim: residue ? removal : undefined });
    survivors.push({ name: branch.name, type: 'branch', ...found, reclaim: residue ? deletion : undefined });
  }
  return survivors;
}

async function classify(
  context: AuditContext,
  branch: Branch,
  worktree: LinkedWorktree | undefined,
): Promise<Classification> {
  const { repository, trunk, liveRuns, retired } = context;
  const live = liveRuns.find(({ id, started }) => branch.head === started.branch || branch.head === runBranch(id));
  if (live) return { kind: 'preserved', evidence: `${live.id} is active on it` };
  const place = worktree && existsSync(worktree.path) ? { ...repository, cwd: worktree.path } : undefined;
  if (place && (await git(place, ['status', '--porcelain', '--untracked-files=normal'])).text !== '') {
    return { kind: 'preserved', evidence: `${place.cwd} has uncommitted changes` };
  }
  const paths = await undeliveredPaths(repository, branch, trunk, retired);
  if (paths.length === 0) return { kind: 'residue', evidence: `all of its content is on ${trunk.name}` };
  return awaitingMerge(context, branch, `${trunk.name} lacks its changes to ${someOf(paths, 3)}`);
}

async function awaitingMerge(
  { repository, invocation }: AuditContext,
  branch: Branch,
  evidence: string,
): Promise<Classification> {
  const pushed = branch.remote ?? (await repository.objects.find(`refs/remotes/origin/${branch.head}`));
  if (!pushed) return { kind: 'pending', evidence };
  try {
    const pull = await findPullRequest((await connectGitHub(repository, invocation)).api, branch.head);
    if (pull?.state !== 'OPEN') return { kind: 'pending', evidence };
    return { kind: 'pull-request', evidence: `pull request #${pull.number} is open; ${evidence}` };
  } catch (error) {
    if (!(error instanceof RoundfixError) || error.kind === 'interrupted') throw error;
    return { kind: 'pending', evidence: `${evidence}; whether it has a pull request is unknown (${error.message})` };
  }
}
