import { selectAgents } from '../../agents/profiles.ts';
import { loadConfig } from '../../config/load.ts';
import { conductRun, preflightLanding } from '../../engine/conduct-run.ts';
import { chooseDestination, type Destination, enterDestination } from '../../engine/destination.ts';
import { endingOf, type RunEnding } from '../../engine/halt.ts';
import { integrate, releaseWork } from '../../engine/integration.ts';
import { openProject } from '../../engine/project.ts';
import { RepositoryCheck } from '../../engine/repository-check.ts';
import type { Run, RunInvocation } from '../../engine/run.ts';
import type { Check } from '../../gate/request.ts';
import type { Repository } from '../../git/repository.ts';
import { diffTrees, treeOf } from '../../git/trees.ts';
import { RoundfixError, toRoundfixError } from '../../system/errors.ts';
import { someOf } from '../../system/text.ts';
import { findRepositoryCheck } from '../../toolchains/infer-check.ts';
import { implementRequest, type Loop, type LoopProgress, reviewUntilApproved } from './fix-loop.ts';
import { Panel } from './panel.ts';
import { type ReviewRequest, reviewSetup } from './review.ts';
import { chooseReviewers, type Reviewer } from './reviewers.ts';
import { checkoutTree, findBase, nothingToReview, requireHead } from './subject.ts';

export interface FixRequest extends ReviewRequest {
  /** What `cycle` is to implement first. */
  request?: string;
  /** The branch to work on, where it is not the checkout's. */
  branch?: string;
  /** What a fix must leave passing, besides the repository check. */
  checks?: readonly Check[];
  /** Files whose edits never land, such as the Spec's Tasks. */
  frozen?: readonly string[];
  allowRed?: boolean;
  acceptTestChanges?: boolean;
  /** Leaves uncommitted changes out of the review, where they would otherwise refuse it. */
  committedOnly?: boolean;
}

export interface FixResult extends RunEnding, LoopProgress {
  runId: string;
  branch: string;
  /** What cut the Run short. */
  error?: RoundfixError;
}

interface FixPlan extends FixRequest {
  destination: Destination;
  head: string;
  change: Loop['change'];
  panel: Reviewer[];
}

/** `review --fix`, `cycle`, and the second half of `implement --review`. */
export async function reviewAndFix(request: FixRequest, invocation: RunInvocation): Promise<FixResult> {
  const project = await openProject(invocation);
  const { repository } = project;
  const config = loadConfig(repository.root, invocation);
  const destination = await chooseDestination(repository, slugOf(request.request), request.branch);
  const { branch, inCheckout } = destination;
  const head = destination.head ?? (await requireHead(repository));
  const change = { branch, ...(await findBase(repository, head, branch, request.base)), request: request.request };
  if (inCheckout) await checkUncommitted(repository, head, request, invocation);
  const [baseTree, tree] = await Promise.all([change.base, head].map((id) => treeOf(repository.objects, id)));
  if (request.request === undefined && baseTree === tree) throw nothingToReview(change);

  const panel = chooseReviewers(config, invocation, request.reviewers);
  selectAgents(config, invocation.env, invocation.choice ?? {}, 'review');
  const setup = {
    ...reviewSetup({ project, config, invocation }, branch),
    kind: request.request === undefined ? 'review' : 'cycle',
    branch,
    locks: inCheckout ? [`checkout ${repository.root}`] : [],
  };
  await preflightLanding(setup, head);
  return conductRun(setup, (run) => fixIn(run, { ...request, destination, head, change, panel }));
}

async function fixIn(run: Run, plan: FixPlan): Promise<Omit<FixResult, 'runId'>> {
  const { destination, head, change, allowRed, acceptTestChanges } = plan;
  const command = await findRepositoryCheck(run.project.repository, run.config, head);
  const check = new RepositoryCheck(run, { command, allowRed });
  // A red branch is a thing for reviewers to find and a fix to mend, so only new work is refused on one.
  if (change.request !== undefined || allowRed) await check.enter(head);
  run.landing.startAt(await enterDestination(run, destination, { commit: head, uncommitted: [] }));
  await run.landing.adoptEarlierCommits();

  const rules: Loop['rules'] = () => ({
    checks: { ...check.checks, others: plan.checks },
    frozen: plan.frozen,
    acceptTestChanges,
  });
  const loop: Loop = { run, panel: new Panel(run, plan.panel), change, rules, progress: { rounds: [] } };
  const work = async (): Promise<RunEnding> => {
    const failure = await implementRequest(loop);
    await check.adoptIfNew();
    return failure ?? reviewUntilApproved(loop);
  };
  // Whatever cuts the loop short, what has landed is still handed over.
  const ending = await work()
    .catch((thrown: unknown) => ({ ...endingOf(thrown), error: toRoundfixError(thrown) }))
    .finally(() => loop.panel.close());

  const result = { ...ending, ...loop.progress, branch: change.branch };
  const integration = await integrate(run, change.branch);
  if (integration.kind === 'pending') {
    return { ...result, outcome: 'IntegrationPending', reason: integration.why, next: integration.command };
  }
  const changes = [result.implementation, ...result.rounds.map(({ fix }) => fix)];
  const landed = changes.flatMap((item) => (item?.status === 'completed' ? item.key : []));
  await releaseWork(run, [...landed, ...(ending.outcome === 'Clean' ? run.kept.items : [])]);
  return result;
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

function slugOf(request: string | undefined): string {
  const words = request?.toLowerCase().match(/[\p{L}\p{N}]{1,20}/gu);
  return words?.slice(0, 5).join('-') ?? 'review-fixes';
}
