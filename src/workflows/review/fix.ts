import { selectAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import { type BranchEnding, type BranchRequest, workOnBranch } from '../../engine/branch.ts';
import { chooseDestination } from '../../engine/destination.ts';
import { releaseAllWork } from '../../engine/integration.ts';
import { openProject } from '../../engine/project.ts';
import type { RunInvocation } from '../../engine/run.ts';
import type { Check } from '../../gate/request.ts';
import type { Repository } from '../../git/repository.ts';
import { diffTrees, treeOf } from '../../git/trees.ts';
import { checkoutTree } from '../../git/uncommitted.ts';
import { RoundfixError } from '../../system/errors.ts';
import { someOf } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { implementRequest, type Loop, type LoopProgress, reviewUntilApproved } from './fix-loop.ts';
import { Panel } from './panel.ts';
import { plainRequest, slugOf } from './request-item.ts';
import { type ReviewRequest, type ReviewSetting, reviewSetup } from './review.ts';
import { chooseReviewers } from './reviewers.ts';
import { findBase, nothingToReview, requireHead } from './subject.ts';

export interface FixRequest extends ReviewRequest {
  /** What `cycle` is to implement first. */
  request?: string;
  /** The branch to work on, where it is not the checkout's. */
  branch?: string;
  /** What a fix must leave passing, besides the repository check. */
  checks?: readonly Check[];
  allowRed?: boolean;
  acceptTestChanges?: boolean;
  /** Leaves uncommitted changes out of the review, where they would otherwise refuse it. */
  committedOnly?: boolean;
}

export interface FixResult extends BranchEnding, LoopProgress {
  runId: string;
  branch: string;
}

/** `review --fix` and `cycle`. */
export async function reviewAndFix(request: FixRequest, invocation: RunInvocation): Promise<FixResult> {
  const project = await openProject(invocation);
  return fixUntilApproved({ project, config: loadConfig(project.repository.root, invocation), invocation }, request);
}

export async function fixUntilApproved(setting: ReviewSetting, request: FixRequest): Promise<FixResult> {
  const { project, config, invocation } = setting;
  const { repository } = project;
  const asked = request.request === undefined ? undefined : plainRequest(request.request);
  const slug = slugOf(asked?.title ?? '') ?? 'review-fixes';
  const destination = await chooseDestination(repository, config, slug, request.branch);
  const { branch, inCheckout } = destination;
  const head = destination.head ?? (await requireHead(repository));
  const change = { branch, ...(await findBase(repository, head, branch, request.base)), request: request.request };
  if (inCheckout) await checkUncommitted(repository, head, request, invocation);
  const [baseTree, tree] = await Promise.all([change.base, head].map((id) => treeOf(repository.objects, id)));
  if (request.request === undefined && baseTree === tree) throw nothingToReview(change);

  const reviewers = chooseReviewers(config, invocation, request.reviewers);
  selectAgents(config, invocation.env, invocation.choice ?? {}, 'review');
  const { allowRed, acceptTestChanges } = request;
  const command = await findRepositoryCheck(repository, config, head);
  const branchRequest: BranchRequest = {
    ...reviewSetup(setting, branch),
    kind: request.request === undefined ? 'review' : 'cycle',
    destination,
    start: { commit: head, uncommitted: [] },
    // A red branch is a thing for reviewers to find and a fix to mend, so only new work is refused on one.
    check: { command, allowRed, onRed: request.request === undefined ? 'proceed' : 'refuse' },
    async afterMove(run, { outcome }) {
      if (outcome === 'Clean') await releaseAllWork(run);
    },
  };
  const progress: LoopProgress & { branch: string } = { rounds: [], branch };
  return workOnBranch(branchRequest, progress, async (run, check) => {
    const rules: Loop['rules'] = () => ({ checks: { ...check.checks, others: request.checks }, acceptTestChanges });
    const loop: Loop = { run, panel: new Panel(run, reviewers), change, rules, progress };
    try {
      const failure = asked && (await implementRequest(loop, asked));
      await check.adoptIfNew();
      return failure ?? (await reviewUntilApproved(loop));
    } finally {
      await loop.panel.close();
    }
  });
}

/** A fix is a commit on top of what was reviewed, and Roundfix never commits a person's unfinished edits. */
async function checkUncommitted(
  repository: Repository,
  head: string,
  { request, committedOnly }: FixRequest,
  { note }: RunInvocation,
): Promise<void> {
  const changes = await diffTrees(repository.objects, head, await checkoutTree(repository, head));
  if (changes.length === 0) return;
  const paths = someOf(changes.map(({ path }) => path));
  if (request === undefined && !committedOnly && changes.some(({ before }) => before)) {
    throw new RoundfixError('preflight', `a fix cannot be committed on top of uncommitted changes: ${paths}`, {
      hint: 'Commit them first, or run `roundfix review` without --fix to review them as they are.',
    });
  }
  note(`Uncommitted files are neither reviewed nor changed: ${paths}`);
}
